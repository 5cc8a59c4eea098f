import type { Terminal } from "@xterm/xterm";
import { scrollToRow } from "./place.ts";

/** Programs put hints and status lines just under the cursor. */
const ROWS_UNDER_CURSOR = 4;
const MARGIN_CELLS = 4;

/** Moves a terminal that is larger than its stage, so that the stage and the scrollback scroll as one. */
export class Panning {
  /** Whether to keep the cursor's row in view. Panning away by hand turns it off. */
  #followsRow = true;
  /** The same for its column, which matters only while the user types there. */
  #followsColumn = false;
  #overflows = false;

  constructor(
    private readonly stage: HTMLElement,
    private readonly emulator: Terminal,
    private readonly cell: () => { width: number; height: number },
  ) {
    emulator.onRender(() => this.#followCursor());
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { capture: true, passive: false });
  }

  onLayout(): void {
    const { scrollHeight, clientHeight, scrollWidth, clientWidth } = this.stage;
    this.#overflows = scrollHeight > clientHeight || scrollWidth > clientWidth;
    this.#followCursor();
  }

  /** Back to the present, for someone who types. */
  toCursor(): void {
    this.emulator.scrollToBottom();
    this.#followsRow = true;
    this.#followsColumn = document.activeElement === this.emulator.textarea;
  }

  /** Bring a cell into view. With `top`, its row goes to the top. */
  show(row: number, column: number, { top = false } = {}): void {
    const { stage, emulator } = this;
    const { width, height } = this.cell();
    const rowsShown = Math.min(emulator.rows, Math.floor(stage.clientHeight / height));
    const first = emulator.buffer.active.viewportY + Math.ceil(stage.scrollTop / height);
    this.#followsRow = this.#followsColumn = false;
    if (top || row < first || row >= first + rowsShown) {
      const wanted = top ? row : row - (rowsShown >> 1);
      scrollToRow(emulator, wanted);
      stage.scrollTop = (wanted - emulator.buffer.active.viewportY) * height;
    }
    const left = column * width - stage.scrollLeft;
    if (left < 0 || left > stage.clientWidth / 2) stage.scrollLeft = (column - MARGIN_CELLS) * width;
  }

  across(pixels: number): void {
    this.#followsColumn = false;
    this.stage.scrollLeft += pixels;
  }

  /** Say whether it moved. Upwards the stage moves before the scrollback does, and downwards after it. */
  down(pixels: number): boolean {
    const { stage } = this;
    if (!this.#overflows || (pixels > 0 && this.#scrolledBack)) return false;
    const before = stage.scrollTop;
    stage.scrollTop += pixels;
    this.#followsRow = this.#showsRows(1);
    return stage.scrollTop !== before;
  }

  get #scrolledBack(): boolean {
    const { viewportY, baseY } = this.emulator.buffer.active;
    return viewportY < baseY;
  }

  /** Whether so many rows are in view, from the cursor's own down. */
  #showsRows(count: number): boolean {
    const { height } = this.cell();
    const top = this.emulator.buffer.active.cursorY * height - this.stage.scrollTop;
    return top >= 0 && top + count * height <= this.stage.clientHeight + 1;
  }

  #onWheel(event: WheelEvent): void {
    if (!this.#overflows || !event.isTrusted || event.ctrlKey) return;
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : this.cell().height;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.across(event.deltaX * scale);
    else if (!this.down(event.deltaY * scale)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  #followCursor(): void {
    if (!this.#overflows || this.#scrolledBack) return;
    const { stage } = this;
    const { width, height } = this.cell();
    const { cursorX, cursorY } = this.emulator.buffer.active;
    if (this.#followsRow && !this.#showsRows(ROWS_UNDER_CURSOR)) {
      stage.scrollTop = (cursorY + ROWS_UNDER_CURSOR) * height - stage.clientHeight;
    }
    if (this.#followsColumn) stage.scrollLeft = (cursorX + MARGIN_CELLS) * width - stage.clientWidth;
  }
}
