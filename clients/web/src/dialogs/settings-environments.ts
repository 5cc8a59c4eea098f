import type { Environment, OrcaClient } from "orca-daemon-client";
import { followTopic } from "../state/follow-topic.ts";
import { scopeLabel } from "../state/labels.ts";
import type { Workspace } from "../state/workspace.ts";
import { button, field, literal } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { Table } from "../widgets/table.ts";

export function environmentsTab({ local }: Workspace, closed: AbortSignal): Node[] {
  const { client } = local;
  const table = new Table("Environments", "No environments yet.");
  const problem = problemLine();
  const row = ({ name, url, scope }: Environment) => {
    const remove = () =>
      showForm({
        title: "Remove this environment?",
        content: [
          h(
            "p",
            {},
            `This forgets “${name}”. Its terminals keep running, and it takes a new code to add it again.`,
          ),
        ],
        action: "Remove",
        dangerous: true,
        submit: () => client.call("environment.remove", { name }),
        done: table.focus,
      });
    return { name, detail: `${url} · ${scopeLabel(scope)}`, actions: { Remove: remove } };
  };
  followTopic(local, "environments", closed, () =>
    client.call("environment.list").then(
      ({ environments }) => table.show(environments.map(row)),
      (error) => showProblem(problem, error),
    ),
  );
  const about = h(
    "p",
    { className: "hint" },
    "An environment is another machine's daemon. Its terminals join the list and the inbox.",
  );
  const add = button("Add environment", () => showAdd(client), "primary");
  return [h("div", { className: "lead" }, about, add), problem, table.element];
}

function showAdd(client: OrcaClient): void {
  const name = literal(h("input", { required: true, autofocus: true }));
  const code = literal(h("input", { required: true }));
  showForm({
    title: "Add environment",
    content: [
      field("Name", name),
      field("Pairing code", code, "Run “orca pair” on that machine, and paste its code or link."),
    ],
    action: "Add",
    submit: () => client.call("environment.add", { name: name.value.trim(), pairingCode: code.value.trim() }),
  });
}
