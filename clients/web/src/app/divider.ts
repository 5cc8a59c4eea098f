import type { Box, Edge } from "../state/splits.ts";
import type { Workspace } from "../state/workspace.ts";
import { assign, h } from "../widgets/dom.ts";

const SMALLEST_TILE = { row: 160, column: 110 };
const KEY_STEP = 32;
const KEYS: Record<string, Record<string, number>> = {
  row: { ArrowLeft: -1, ArrowRight: 1 },
  column: { ArrowUp: -1, ArrowDown: 1 },
};

export function place(element: HTMLElement, box: Box): void {
  for (const [side, fraction] of Object.entries(box)) {
    const value = `${+(fraction * 100).toFixed(3)}%`;
    if (element.style.getPropertyValue(side) !== value) element.style.setProperty(side, value);
  }
}

/** The line between two splits. Dragging or the arrow keys move it, and a double click centres it. */
export class Divider {
  readonly element = h("div", { role: "separator", tabIndex: 0, ariaLabel: "Resize splits" });

  constructor(
    private readonly workspace: Workspace,
    private edge: Edge,
  ) {
    const { element } = this;
    element.onpointerdown = (event) => {
      event.preventDefault();
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = ({ pointerId, clientX, clientY }) => {
      if (!element.hasPointerCapture(pointerId)) return;
      const { x, y } = element.getBoundingClientRect();
      this.#move(this.edge.direction === "row" ? clientX - x : clientY - y);
    };
    element.onkeydown = (event) => {
      const step = KEYS[this.edge.direction]?.[event.key];
      if (step) this.#move(step * KEY_STEP);
    };
    element.ondblclick = () => {
      const { part, before, span } = this.edge;
      this.#move(((part.share - before.share) / 2) * span * this.#room);
    };
  }

  update(edge: Edge): void {
    this.edge = edge;
    const { direction, before, part, box } = edge;
    assign(this.element, {
      className: `divider between-${direction === "row" ? "columns" : "rows"}`,
      ariaOrientation: direction === "row" ? "vertical" : "horizontal",
      ariaValueNow: String(Math.round((100 * before.share) / (before.share + part.share))),
    });
    place(this.element, box);
  }

  /** The length in pixels of the whole room, in the direction that this moves. */
  get #room(): number {
    const { clientWidth, clientHeight } = this.element.parentElement as HTMLElement;
    return this.edge.direction === "row" ? clientWidth : clientHeight;
  }

  #move(pixels: number): void {
    const least = SMALLEST_TILE[this.edge.direction] / this.#room;
    this.workspace.rearrange((splits) => splits.move(this.edge, pixels / this.#room, least));
  }
}
