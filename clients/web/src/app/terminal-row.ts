import { conditionOf, nameOf } from "../state/labels.ts";
import type { Entry } from "../state/workspace.ts";
import { iconButton } from "../widgets/controls.ts";
import { assign, h, setText } from "../widgets/dom.ts";
import { showDetail } from "./detail.ts";

export interface RowActions {
  open(address: string, beside: boolean): void;
  close(row: HTMLElement): void;
}

/** One terminal in the list. */
export class TerminalRow {
  readonly #name = h("span", { className: "name" });
  readonly #detail = h("span", { className: "detail" });
  readonly #condition = h("span", { className: "condition" });
  readonly link: HTMLAnchorElement;
  readonly element: HTMLElement;
  #trash: HTMLElement | undefined;

  constructor(
    address: string,
    private readonly actions: RowActions,
  ) {
    const dot = h("span", { className: "dot" });
    const properties = { href: address, className: "stop", tabIndex: -1 };
    this.link = h("a", properties, dot, this.#name, this.#condition, this.#detail);
    const open = (event: MouseEvent | KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      actions.open(address, event.altKey);
    };
    this.link.onclick = open;
    this.link.onkeydown = (event) => void (event.key === "Enter" && open(event));
    this.element = h("div", {}, this.link);
    this.element.dataset.address = address;
  }

  update({ terminal, host }: Entry): void {
    const { tone, label } = host.connected ? conditionOf(terminal) : { tone: "stale", label: "Out of reach" };
    const name = nameOf(terminal);
    assign(this.element, { className: `row ${tone}` });
    setText(this.#name, name);
    setText(this.#condition, label);
    showDetail(this.#detail, terminal);
    assign(this.link, { title: `${name}\n${this.#detail.textContent}` });
    if (terminal.status !== "running" && host.canControl && host.connected) {
      this.#trash ??= this.element.appendChild(
        iconButton("trash", "Close", () => this.actions.close(this.element)),
      );
      assign(this.#trash, { ariaLabel: `Close ${name}`, tabIndex: -1 });
    } else {
      this.#trash?.remove();
      this.#trash = undefined;
    }
  }
}
