import type { Terminal } from "orca-daemon-client";
import { showDetail } from "../app/detail.ts";
import { conditionOf, nameOf } from "../state/labels.ts";
import { button, iconButton } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { fill, h, setText } from "../widgets/dom.ts";
import { type IconName, icon } from "../widgets/icons.ts";

export interface Action {
  icon: IconName;
  label: string;
  keys?: string;
  /** It keeps its button where the others move into the menu. */
  pinned?: boolean;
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
  readonly #tools = h("div", { className: "pane-tools" });
  #actions: Action[] = [];

  constructor(onBack: () => void, onFit: () => void) {
    const back = iconButton("back", "Back to the list", onBack);
    back.classList.add("compact-only");
    const more = iconButton("more", "More", () => showMenu(this.#name.textContent ?? "", this.#actions));
    more.classList.add("pane-menu");
    this.size = Object.assign(button("", onFit, "size"), { hidden: true });
    this.element = h("header", { className: "bar" }, back, this.#summary, this.size, this.#tools, more);
  }

  update(terminal: Terminal, actions: Action[]): void {
    const { tone, label } = conditionOf(terminal);
    this.#summary.className = `summary ${tone}`;
    this.#dot.ariaLabel = this.#dot.title = label;
    setText(this.#name, nameOf(terminal));
    showDetail(this.#detail, terminal);
    const labels = (actions: Action[]) => actions.map(({ label }) => label).join();
    const changed = labels(actions) !== labels(this.#actions);
    this.#actions = actions;
    if (changed) this.#drawTools();
  }

  #drawTools(): void {
    const focused = [...this.#tools.children].indexOf(document.activeElement as Element);
    const buttons = this.#actions.map(({ icon, label, keys, pinned }, index) => {
      const tool = iconButton(icon, label, () => this.#actions[index]?.run(), keys);
      tool.classList.toggle("pinned", !!pinned);
      return tool;
    });
    fill(this.#tools, ...buttons);
    buttons[focused]?.focus();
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
