import type { Workspace } from "../state/workspace.ts";
import { iconButton, logo } from "../widgets/controls.ts";
import { h, setText } from "../widgets/dom.ts";
import { showConnection } from "./connection.ts";
import { PRODUCT } from "./product.ts";
import { type Commands, keysOf } from "./shortcuts.ts";
import type { TerminalList } from "./terminal-list.ts";

/** The list with its header and footer. On a phone it is the first screen. */
export class Sidebar {
  readonly element: HTMLElement;
  readonly #create: HTMLElement;
  readonly #connection = h("span", { role: "status" });
  readonly #host = h("span", { className: "name" });
  readonly #viewOnly = h("span", { className: "tag" }, "View only");

  constructor(
    private readonly workspace: Workspace,
    private readonly list: TerminalList,
    private readonly commands: () => Commands,
  ) {
    this.#create = iconButton("plus", "New terminal", () => commands().create?.(), keysOf("create"));
    const settings = iconButton("settings", "Settings", () => commands().settings?.(), keysOf("settings"));
    this.element = h(
      "aside",
      { className: "sidebar" },
      h("header", { className: "bar" }, logo(), h("h1", {}, PRODUCT), this.#create, settings),
      list.element,
      h("footer", {}, this.#connection, this.#host, this.#viewOnly),
    );
  }

  update(): void {
    const { local } = this.workspace;
    this.#create.hidden = !this.commands().create;
    this.#viewOnly.hidden = !local.status || local.canControl;
    setText(this.#host, local.status?.hostname ?? "");
    showConnection(this.#connection, local);
    this.list.update();
  }
}
