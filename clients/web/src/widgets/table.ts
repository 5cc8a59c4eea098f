import { button } from "./controls.ts";
import { fill, h } from "./dom.ts";

export interface TableRow {
  name: string;
  detail: string;
  /** By label, such as `Remove`. */
  actions: Record<string, () => void>;
}

/** A list of things with their buttons. Drawing it again keeps the focus on the same button, or else near it. */
export class Table {
  readonly element: HTMLElement;

  constructor(
    label: string,
    private readonly whenEmpty: string,
  ) {
    this.element = h("ul", { className: "table", ariaLabel: label, tabIndex: -1 });
  }

  readonly focus = (): void => this.element.focus();

  show(rows: TableRow[]): void {
    const { element } = this;
    const focused = element.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const items = rows.map(({ name, detail, actions }) => {
      const buttons = Object.entries(actions).map(([label, run]) =>
        Object.assign(button(label, run), { ariaLabel: `${label} ${name}` }),
      );
      return h("li", {}, h("span", {}, name, h("small", {}, detail)), ...buttons);
    });
    fill(element, ...items, !rows.length && h("li", { className: "hint" }, this.whenEmpty));
    if (focused)
      ([...element.querySelectorAll("button")].find((b) => b.ariaLabel === focused) ?? element).focus();
  }
}
