import type { Workspace } from "../state/workspace.ts";
import { button, logo } from "../widgets/controls.ts";
import { h, setText } from "../widgets/dom.ts";
import { type Commands, keysOf } from "./shortcuts.ts";

/** What the desktop shows while no terminal is open. */
export class Welcome {
  readonly #text = h("p");
  readonly #create = button("New terminal", () => this.commands().create?.(), "primary");
  readonly element = h(
    "main",
    { className: "pane" },
    h("header", { className: "bar" }),
    h("div", { className: "welcome" }, logo(), this.#text, this.#create),
  );

  constructor(
    private readonly workspace: Workspace,
    private readonly commands: () => Commands,
  ) {
    this.#create.append(h("kbd", { ariaHidden: "true" }, keysOf("create")));
  }

  update(): void {
    const { local, entries } = this.workspace;
    const text = entries.length ? "Choose a terminal from the list." : "No terminals are running.";
    setText(this.#text, local.terminals ? text : "Connecting…");
    this.#create.hidden = !this.commands().create;
  }
}
