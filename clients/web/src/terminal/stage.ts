import type { Terminal } from "@xterm/xterm";
import type { Viewport } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import { preferences } from "../state/preferences.ts";
import { h } from "../widgets/dom.ts";

const SMALLEST_READABLE_FONT = 8;
const SMALLEST_FONT = 2;
const SCROLLBAR_WIDTH = 14;

function clampedViewport(cols: number, rows: number): Viewport {
  const within = (count: number, most: number) => Math.max(2, Math.min(Math.floor(count), most));
  return { cols: within(cols, 1000), rows: within(rows, 500) };
}

/** Roughly what a pane will hold, so that a new terminal's first lines are not laid out for another size. */
export function estimateViewport(): Viewport {
  const width = document.querySelector(".pane")?.clientWidth || innerWidth;
  const height = innerHeight - (handheld.matches ? 160 : 60);
  return clampedViewport(
    (width - 24) / (preferences.fontSize * 0.61),
    height / (preferences.fontSize * 1.25),
  );
}

/**
 * The room that the emulator is drawn in. The stream alone decides the emulator's size, so a terminal that
 * someone else made larger is drawn in a smaller font, and can be panned once that would be unreadable.
 */
export class Stage {
  readonly #mount = h("div", { className: "mount" });
  readonly element = h("div", { className: "stage" }, this.#mount);
  /** What would fit here in the preferred font. */
  viewport: Viewport | undefined;
  /** Whether to keep the cursor in view. Panning by hand turns it off until the next layout. */
  followsCursor = true;
  #overflows = false;
  readonly #observer = new ResizeObserver(() => this.layOut());

  constructor(
    private readonly emulator: Terminal,
    private readonly onLayout: () => void,
  ) {}

  /** Call once the element is in the page, where xterm.js can measure its font. */
  open(): void {
    this.emulator.open(this.#mount);
    this.emulator.onResize(() => queueMicrotask(() => this.layOut()));
    this.emulator.onRender(() => this.#revealCursor());
    this.#observer.observe(this.element);
  }

  get cell(): { width: number; height: number } {
    const { width, height } = (this.#mount.querySelector(".xterm-screen") as HTMLElement).style;
    return {
      width: Number.parseFloat(width) / this.emulator.cols,
      height: Number.parseFloat(height) / this.emulator.rows,
    };
  }

  layOut(): void {
    const { options, cols, rows } = this.emulator;
    const width = this.element.offsetWidth - (handheld.matches ? 0 : SCROLLBAR_WIDTH);
    // A notice borrows its room, or every dropped connection would resize the program twice.
    const notices = [...document.querySelectorAll<HTMLElement>(".notices .notice")];
    const height = notices.reduce((sum, notice) => sum + notice.offsetHeight, this.element.offsetHeight);
    if (!this.element.offsetParent) return;
    options.fontSize = preferences.fontSize;
    const fits = clampedViewport(width / this.cell.width, height / this.cell.height);
    // A phone's keyboard comes and goes, and the text should not change size with it.
    const scale = Math.min(1, fits.cols / cols, handheld.matches ? 1 : fits.rows / rows);
    const smallest = preferences.fitWidth ? SMALLEST_FONT : SMALLEST_READABLE_FONT;
    options.fontSize = Math.max(smallest, Math.floor(preferences.fontSize * scale * 10) / 10);
    this.viewport = fits;
    this.#overflows = this.element.scrollHeight > this.element.clientHeight;
    this.followsCursor = true;
    this.#revealCursor();
    this.onLayout();
  }

  dispose(): void {
    this.#observer.disconnect();
  }

  #revealCursor(): void {
    if (!this.followsCursor || !this.#overflows) return;
    // Programs put hints and status lines just under the cursor.
    const bottom = (this.emulator.buffer.active.cursorY + 4) * this.cell.height;
    this.element.scrollTop = bottom - this.element.clientHeight;
  }
}
