import type { Workspace } from "../state/workspace.ts";
import { field, options } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";

export function terminalTab({ local: { client, status } }: Workspace): Node[] {
  const shell = h("select");
  const outcome = h("p", { className: "hint", role: "status" });
  const problem = problemLine();
  const fail = (error: unknown) => showProblem(problem, error);
  let stored = "";

  Promise.all([client.call("settings.get"), client.call("shell.list")]).then(([{ settings }, found]) => {
    stored = String(settings.terminal?.shell ?? "");
    const choices = new Map([["", "Detect automatically"]]);
    for (const { name, path } of found.shells) choices.set(name, `${name} (${path})`);
    // config.toml may name one by its path, or one that has since been removed.
    if (!choices.has(stored)) choices.set(stored, stored);
    fill(shell, ...options(choices));
    shell.value = stored;
    fill(problem, found.warnings.join(" "));
  }, fail);

  shell.onchange = async () => {
    const { value } = shell;
    for (const line of [outcome, problem]) fill(line);
    try {
      const { warnings } = await client.call("settings.set", { key: "terminal.shell", value: value || null });
      stored = value;
      fill(outcome, ["Saved.", ...warnings].join(" "));
    } catch (error) {
      shell.value = stored;
      fail(error);
    }
  };

  return [
    field("Default shell", shell, "New terminals on this host start in it. Running ones keep theirs."),
    outcome,
    problem,
    ...(status?.warnings ?? []).map((warning) => h("p", { className: "notice warning" }, warning)),
    h("p", { className: "hint about" }, `orca-daemon ${status?.version} · `, licences()),
  ];
}

function licences(): HTMLElement {
  return h("a", { href: "licenses.txt", target: "_blank" }, "Third-party licences");
}
