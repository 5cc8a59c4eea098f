import type { Project, Shell } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import type { Host } from "../state/host.ts";
import { entryOf, type Workspace } from "../state/workspace.ts";
import { estimateViewport } from "../terminal/stage.ts";
import { field, literal, options } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";

export function showNewTerminal(workspace: Workspace): void {
  const hosts = workspace.hosts.filter((host) => host.canControl);
  const current = workspace.selected;
  const size = estimateViewport();
  let projects: Project[] = [];
  let shells: Shell[] = [];
  // The same for a second try with the same answers, so a dropped connection cannot make two terminals.
  let clientMutationId = randomId();

  const environment = h("select", {}, ...options(hosts.map((host, index) => [String(index), host.name])));
  environment.selectedIndex = Math.max(0, current ? hosts.indexOf(current.host) : 0);
  const project = h("select");
  const shell = h("select");
  const folder = literal(h("input"));
  const command = literal(h("input", { autofocus: !handheld.matches, placeholder: "None: just a shell" }));
  const title = h("input", { maxLength: 1024, placeholder: "Set by the program" });
  const problem = problemLine();
  const environmentField = Object.assign(field("Environment", environment), { hidden: hosts.length < 2 });
  const shellField = field("Shell", shell);
  const host = () => hosts[environment.selectedIndex] as Host;

  const showProject = () => {
    const chosen = projects.find(({ name }) => name === project.value);
    folder.placeholder = chosen?.path ?? "Home folder";
    shellField.hidden = !shells.length || chosen?.runtime.kind === "ssh";
  };
  const showChoices = () => {
    fill(project, ...options([["", "None"], ...projects.map(({ name }) => [name, name] as const)]));
    fill(shell, ...options([["", "Default"], ...shells.map((s) => [s.selectableAs ?? "", s.name] as const)]));
    const inUse = projects.findIndex(
      ({ name }) => host() === current?.host && name === current.terminal.project,
    );
    project.selectedIndex = inUse + 1;
    showProject();
  };
  const loadChoices = async () => {
    const asked = host();
    [projects, shells] = [[], []];
    showChoices();
    fill(problem);
    const lists = await Promise.all([asked.client.call("project.list"), asked.client.call("shell.list")]);
    if (asked !== host()) return;
    [projects, shells] = [lists[0].projects, lists[1].shells.filter(({ selectableAs }) => selectableAs)];
    showChoices();
  };
  let loading: Promise<void>;
  const load = () => {
    loading = loadChoices().catch((error) => showProblem(problem, error));
  };
  environment.onchange = load;
  project.onchange = showProject;
  load();

  const form = showForm({
    title: "New terminal",
    content: [
      environmentField,
      field("Project", project),
      field("Folder", folder),
      shellField,
      field("Command", command),
      field("Title", title),
      problem,
    ],
    action: "Create",
    async submit() {
      await loading; // so that a quick Enter gets the same project as a slow one
      fill(problem);
      const chosen = host();
      const { terminal, warnings } = await chosen.client.call("terminal.create", {
        project: project.value || undefined,
        cwd: folder.value.trim() || undefined,
        shell: (!shellField.hidden && shell.value) || undefined,
        command: command.value.trim() || undefined,
        title: title.value.trim() || undefined,
        clientMutationId,
        ...size,
      });
      warnings.forEach(toast);
      // Once the dialog has closed, for nothing behind it can take the focus until then.
      const openIt = () => terminal && workspace.open(entryOf(chosen, terminal).address);
      form.closest("dialog")?.addEventListener("close", openIt);
    },
  });
  form.oninput = () => {
    clientMutationId = randomId();
  };
}

function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
