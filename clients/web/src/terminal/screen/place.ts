// Where the user has scrolled to. It is kept as text, since rows change with the width and with every reset.

import type { Terminal } from "@xterm/xterm";
import { linesOf, nearest, startOf } from "./lines.ts";

const LINES_COMPARED = 8;

export interface Place {
  /** The line at the top of the view, and those after it that can no longer change. */
  texts: string[];
  /** How many lines were above it. */
  index: number;
  /** How many of its cells were above the view. */
  cells: number;
}

/** Undefined while the view follows the output. */
export function placeOf({ buffer: { active }, cols }: Terminal): Place | undefined {
  const { viewportY, baseY } = active;
  if (viewportY === baseY) return undefined;
  const start = startOf(active, viewportY);
  const lines = linesOf(active);
  const index = lines.findIndex(({ row }) => row === start);
  const texts = lines
    .slice(index, index + LINES_COMPARED)
    .filter(({ row }) => row < baseY)
    .map(({ text }) => text);
  return { texts, index, cells: (viewportY - start) * cols };
}

/** A place that has left the scrollback leaves the view as it is. */
export function returnTo(emulator: Terminal, { texts, index, cells }: Place): void {
  const lines = linesOf(emulator.buffer.active);
  const line = nearest(lines, index, (at) => texts.every((text, n) => lines[at + n]?.text === text));
  if (line) scrollToRow(emulator, line.row + Math.floor(cells / emulator.cols));
}

/**
 * xterm.js scrolls by pixels from where it believes it is, which is wrong just after a change of size or font.
 * The top is right at any size, and each move makes it measure again.
 */
export function scrollToRow(emulator: Terminal, row: number): void {
  emulator.scrollLines(-Number.MAX_SAFE_INTEGER);
  emulator.scrollToLine(Math.max(0, row));
  emulator.scrollToLine(Math.max(0, row));
}
