import type { Terminal } from "orca-daemon-client";
import { showDetail } from "../app/detail.ts";
import { conditionOf, nameOf } from "../state/labels.ts";
import { button, iconButton } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { h, setText } from "../widgets/dom.ts";
import { type IconName, icon } from "../widgets/icons.ts";

export interface Action {
  icon: IconName;
  label: string;
  keys?: string;
  run(): void;
}

/** The open terminal's name and actions. Where they do not fit, the actions move into a menu. */
export class PaneHeader {
  readonly element: HTMLElement;
  /** Shows the terminal's size while it differs from this window's. */
  readonly size: HTMLButtonElement;
  readonly #name = h("h2", { className: "name" });
  readonly #detail = h("span", { className: "detail" });
  readonly #dot = h("span", { className: "dot", role: "img" });
  readonly #summary = h("div", {}, this.#dot, this.#name, this.#detail);

  constructor(actions: () => Action[], onBack: () => void, onFit: () => void) {
    const back = iconButton("back", "Back to the list", onBack);
    const more = iconButton("more", "More", () => showMenu(this.#name.textContent ?? "", actions()));
    for (const control of [back, more]) control.classList.add("compact-only");
    this.size = Object.assign(button("", onFit, "size"), { hidden: true });
    const inline = actions().map(({ icon, label, run, keys }) => iconButton(icon, label, run, keys));
    const tools = h("div", { className: "tools" }, ...inline);
    this.element = h("header", { className: "bar" }, back, this.#summary, this.size, tools, more);
  }

  update(terminal: Terminal): void {
    const { tone, label } = conditionOf(terminal);
    this.#summary.className = `summary ${tone}`;
    this.#dot.ariaLabel = this.#dot.title = label;
    setText(this.#name, nameOf(terminal));
    showDetail(this.#detail, terminal);
  }
}

function showMenu(title: string, actions: Action[]): void {
  const items = actions.map((action) => {
    const onclick = () => {
      dialog.close();
      action.run();
    };
    return h("button", { className: "plain", onclick }, icon(action.icon), action.label);
  });
  const dialog = showDialog(title, "menu", ...items);
}
