import type { Project, ProjectAddParams } from "orca-daemon-client";
import { followTopic } from "../state/follow-topic.ts";
import type { Host } from "../state/host.ts";
import type { Workspace } from "../state/workspace.ts";
import { button, field, literal, options } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { Table } from "../widgets/table.ts";

export function projectsTab({ local }: Workspace, closed: AbortSignal): Node[] {
  const table = new Table("Projects", "No projects yet.");
  const problem = problemLine();
  const row = ({ name, path, runtime }: Project) => {
    const remove = () =>
      showForm({
        title: "Remove this project?",
        content: [h("p", {}, `This forgets “${name}”. Its folder and its terminals stay.`)],
        action: "Remove",
        dangerous: true,
        submit: () => local.client.call("project.remove", { name }),
        done: table.focus,
      });
    const far = runtime.host ?? runtime.distro;
    return { name, detail: far ? `${far}:${path}` : path, actions: { Remove: remove } };
  };
  followTopic(local, "projects", closed, () =>
    local.client.call("project.list").then(
      ({ projects }) => table.show(projects.map(row)),
      (error) => showProblem(problem, error),
    ),
  );
  const about = h(
    "p",
    { className: "hint" },
    "A project is a named folder. Its terminals start there, and are listed together.",
  );
  const add = button("Add project", () => showAddProject(local), "primary");
  return [h("div", { className: "lead" }, about, add), problem, table.element];
}

export function showAddProject({ client, status }: Host, onAdded?: (name: string) => void): void {
  const name = literal(h("input", { required: true, autofocus: true }));
  const path = literal(h("input", { required: true }));
  const kinds = {
    host: "This machine",
    ssh: "An SSH host",
    ...(status?.hostPlatform === "win32" && { wsl: "WSL" }),
  };
  const kind = h("select", {}, ...options(Object.entries(kinds)));
  const host = literal(h("input", { placeholder: "user@host, or a name from ~/.ssh/config" }));
  const distro = literal(h("input"));
  const [hostField, distroField] = [field("SSH host", host), field("Distribution", distro)];
  const showKind = () => {
    hostField.hidden = kind.value !== "ssh";
    distroField.hidden = kind.value !== "wsl";
  };
  kind.onchange = showKind;
  showKind();
  const runtime = (): ProjectAddParams["runtime"] => {
    if (kind.value === "wsl") return { kind: "wsl", distro: distro.value.trim() };
    const [, user, name = ""] = host.value.trim().match(/^(?:(.*)@)?(.*)$/) ?? [];
    return kind.value === "ssh" ? { kind: "ssh", host: name, user } : undefined;
  };
  showForm({
    title: "Add project",
    content: [
      field("Name", name),
      field("Runs on", kind),
      hostField,
      distroField,
      field("Path", path, "The whole path of its folder."),
    ],
    action: "Add",
    submit: () =>
      client.call("project.add", { name: name.value.trim(), path: path.value.trim(), runtime: runtime() }),
    done: () => onAdded?.(name.value.trim()),
  });
}
