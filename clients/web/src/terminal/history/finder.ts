import { type ISearchOptions, SearchAddon } from "@xterm/addon-search";
import type { IMarker, Terminal } from "@xterm/xterm";

/** The addon searches again 200 ms after it last heard of output, so it must hear less often than that. */
const REFRESH_MS = 500;

/**
 * xterm.js's search, behind a stand-in for the emulator. Left to itself, the addon keeps its match in the user's
 * selection, which it takes back at every refresh, and it never refreshes while output keeps coming.
 */
export class Finder {
  readonly #addon = new SearchAddon();
  readonly onResults = this.#addon.onDidChangeResults;
  /** A marker keeps its row as old lines leave the scrollback. */
  #match: { marker: IMarker; column: number; length: number } | undefined;
  #searching = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly emulator: Terminal) {
    const standIn: Partial<Terminal> = {
      select: (column, row, length) => this.#setMatch(column, row, length),
      clearSelection: () => this.#dropMatch(),
      getSelectionPosition: () => this.#range(),
      scrollLines: () => {},
      onWriteParsed: (listener) => emulator.onWriteParsed(() => this.#soon(listener)),
    };
    const properties = Object.entries(standIn).map(([name, value]) => [name, { value }]);
    emulator.loadAddon({
      activate: () => this.#addon.activate(Object.create(emulator, Object.fromEntries(properties))),
      dispose: () => {
        clearTimeout(this.#timer);
        this.#addon.dispose();
      },
    });
  }

  get match(): { row: number; column: number; length: number } | undefined {
    const match = this.#match;
    return match && !match.marker.isDisposed ? { ...match, row: match.marker.line } : undefined;
  }

  find(direction: "findNext" | "findPrevious", text: string, options: ISearchOptions): void {
    this.#searching = true;
    this.#addon[direction](text, options);
  }

  clear(): void {
    this.#searching = false;
    this.#addon.clearDecorations();
    this.#dropMatch();
  }

  #setMatch(column: number, row: number, length: number): void {
    this.#dropMatch();
    const { baseY, cursorY } = this.emulator.buffer.active;
    this.#match = { marker: this.emulator.registerMarker(row - baseY - cursorY), column, length };
  }

  #dropMatch(): void {
    this.#match?.marker.dispose();
    this.#match = undefined;
  }

  #range(): ReturnType<Terminal["getSelectionPosition"]> {
    if (!this.match) return undefined;
    const { row, column, length } = this.match;
    const { cols } = this.emulator;
    const end = column + length;
    return { start: { x: column, y: row }, end: { x: end % cols, y: row + Math.floor(end / cols) } };
  }

  #soon(refresh: () => void): void {
    if (!this.#searching) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      refresh();
    }, REFRESH_MS);
  }
}
