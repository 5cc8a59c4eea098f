import type { Workspace } from "../state/workspace.ts";
import { button, iconButton, logo } from "../widgets/controls.ts";
import { assign, h, setText } from "../widgets/dom.ts";
import { type Commands, keysOf } from "./shortcuts.ts";

/** What a tile shows while no terminal is open in it. */
export class Welcome {
  readonly #text = h("p");
  readonly #create = button("New terminal", () => this.commands().create?.(), "primary");
  readonly #unsplit = iconButton(
    "close",
    "Remove split",
    () => this.commands().unsplit?.(),
    keysOf("unsplit"),
  );
  readonly element = h(
    "div",
    { className: "pane vacant", tabIndex: -1 },
    h("div", { className: "bar" }, this.#unsplit),
    h("div", { className: "welcome" }, logo(), this.#text, this.#create),
  );

  constructor(
    private readonly workspace: Workspace,
    private readonly commands: () => Commands,
  ) {
    this.#create.append(h("kbd", { ariaHidden: "true" }, keysOf("create")));
  }

  /** `awaited` is true if the tile's terminal is on a host that has not answered yet. */
  update(awaited: boolean): void {
    const { local, hosts, splits } = this.workspace;
    const any = hosts.some(({ terminals }) => terminals?.size);
    const text = any ? "Choose a terminal from the list." : "No terminals are running.";
    setText(this.#text, local.terminals && !awaited ? text : "Connecting…");
    assign(this.#create, { hidden: !local.canControl });
    assign(this.#unsplit, { hidden: !splits.divided });
  }
}
