import type { Terminal } from "@xterm/xterm";
import type { Viewport } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import { preferences } from "../state/preferences.ts";
import { h } from "../widgets/dom.ts";
import { Panning } from "./screen/panning.ts";
import { scrollToRow } from "./screen/place.ts";

const SMALLEST_FONT = { phone: 12, desktop: 8, shrunkToFit: 2 };
/** Down to this share of its size, text is better shrunk than wrapped anew. */
const SLIGHT_SHRINK = 0.85;
const FONT_STEP = 0.25;
const SCROLLBAR_WIDTH = 14;

function clampedViewport(cols: number, rows: number): Viewport {
  const within = (count: number, most: number) => Math.max(2, Math.min(Math.floor(count), most));
  return { cols: within(cols, 1000), rows: within(rows, 500) };
}

/** Roughly what a pane will hold, so that a new terminal's first lines are not laid out for another size. */
export function estimateViewport(): Viewport {
  const width = document.querySelector(".pane")?.clientWidth || innerWidth;
  const height = innerHeight - (handheld.matches ? 176 : 60);
  return clampedViewport(
    (width - 24) / (preferences.fontSize * 0.61),
    height / (preferences.fontSize * 1.25),
  );
}

/**
 * The room that the emulator is drawn in. The stream alone decides the emulator's size, so a terminal that
 * someone else made larger is drawn in a smaller font, and is panned once that would be unreadable.
 *
 * The stage is the terminal's stop for the Tab key, and Enter goes in. So Tab can pass a terminal by, although
 * the program gets every Tab that is pressed inside.
 */
export class Stage {
  readonly #mount = h("div", { className: "mount" });
  readonly element = h(
    "div",
    { className: "stage", role: "group", ariaLabel: "Screen", tabIndex: 0 },
    this.#mount,
  );
  readonly panning: Panning;
  /** What would fit here in the preferred font. */
  viewport: Viewport | undefined;
  readonly #observer = new ResizeObserver(() => this.layOut());

  constructor(
    private readonly emulator: Terminal,
    private readonly onLayout: () => void,
  ) {
    this.panning = new Panning(this.element, emulator, () => this.cell);
    this.element.onmousedown = (event) => event.preventDefault();
    this.element.onclick = () => emulator.focus();
    this.element.onkeydown = (event) => {
      if (event.target !== this.element || event.key !== "Enter") return;
      event.preventDefault();
      emulator.focus();
    };
  }

  /** Call once the element is in the page, where xterm.js can measure its font. */
  open(): void {
    this.emulator.open(this.#mount);
    if (this.emulator.textarea) this.emulator.textarea.tabIndex = -1;
    this.emulator.onResize(() => queueMicrotask(() => this.layOut()));
    this.#observer.observe(this.element);
  }

  get cell(): { width: number; height: number } {
    const { width, height } = (this.#mount.querySelector(".xterm-screen") as HTMLElement).style;
    return {
      width: Number.parseFloat(width) / this.emulator.cols,
      height: Number.parseFloat(height) / this.emulator.rows,
    };
  }

  /** Whether the terminal is much larger than what would fit. */
  get cramped(): boolean {
    const { cols, rows } = this.emulator;
    return !!this.viewport && Math.min(this.viewport.cols / cols, this.viewport.rows / rows) < SLIGHT_SHRINK;
  }

  layOut(): void {
    if (!this.element.offsetParent) return;
    const { options, buffer } = this.emulator;
    const width = this.element.offsetWidth - (handheld.matches ? 0 : SCROLLBAR_WIDTH);
    const height = this.element.offsetHeight;
    const fontBefore = options.fontSize;
    options.fontSize = preferences.fontSize;
    const fits = clampedViewport(width / this.cell.width, height / this.cell.height);
    if (!this.#onlyLends(fits)) this.viewport = fits;
    // A phone's keyboard comes and goes, and the text should not change size with it.
    this.#shrinkFont(width, handheld.matches ? Infinity : height);
    if (options.fontSize !== fontBefore) scrollToRow(this.emulator, buffer.active.viewportY);
    this.panning.onLayout();
    this.onLayout();
  }

  dispose(): void {
    this.#observer.disconnect();
  }

  /** A notice, a growing draft or a phone's keyboard takes rows for a while. The program is not told. */
  #onlyLends({ cols, rows }: Viewport): boolean {
    const lower = cols === this.viewport?.cols && rows < this.viewport.rows;
    const notices = document.querySelectorAll<HTMLElement>(".notices .notice");
    return lower && (handheld.matches || [...notices].some((notice) => notice.offsetHeight));
  }

  #shrinkFont(width: number, height: number): void {
    const { options, cols, rows } = this.emulator;
    const onPhone = preferences.fitWidth ? SMALLEST_FONT.shrunkToFit : SMALLEST_FONT.phone;
    const smallest = handheld.matches ? onPhone : SMALLEST_FONT.desktop;
    // Cells are rounded to whole pixels, so one step may not be enough.
    for (let size = preferences.fontSize; size > smallest; ) {
      const scale = Math.min(
        (width + 0.5) / (cols * this.cell.width),
        (height + 0.5) / (rows * this.cell.height),
      );
      if (!(scale < 1)) return;
      size = Math.max(smallest, Math.floor((size * scale) / FONT_STEP) * FONT_STEP);
      options.fontSize = size;
    }
  }
}
