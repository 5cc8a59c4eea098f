import type { Terminal } from "orca-daemon-client";
import { conditionOf, nameOf } from "../state/labels.ts";
import { h } from "../widgets/dom.ts";
import { showDetail } from "./detail.ts";

/** One terminal in the list. */
export class TerminalRow {
  readonly #name = h("span", { className: "name" });
  readonly #detail = h("span", { className: "detail" });
  readonly #condition = h("span", { className: "condition" });
  readonly element: HTMLAnchorElement;
  #shown: Terminal | undefined;

  constructor(address: string, open: () => void) {
    const dot = h("span", { className: "dot" });
    this.element = h("a", { href: address }, dot, this.#name, this.#condition, this.#detail);
    this.element.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      open();
    };
  }

  update(terminal: Terminal, selected: boolean): void {
    this.element.ariaCurrent = selected ? "true" : null;
    if (terminal === this.#shown) return;
    this.#shown = terminal;
    const { tone, label } = conditionOf(terminal);
    this.element.className = `row ${tone}`;
    this.#name.textContent = nameOf(terminal);
    showDetail(this.#detail, terminal);
    this.element.title = `${nameOf(terminal)}\n${this.#detail.textContent}`;
    this.#condition.textContent = label;
  }
}
