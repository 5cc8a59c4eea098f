// The emulator holds rows, which change with its width. A line is what the program printed: one or more rows.

import type { IBuffer } from "@xterm/xterm";

export interface Line {
  /** The row at which it starts. */
  row: number;
  text: string;
}

/** The row at which the line that holds `row` starts. */
export function startOf(buffer: IBuffer, row: number): number {
  let start = row;
  while (start > 0 && buffer.getLine(start)?.isWrapped) start--;
  return start;
}

/** The lines in the rows from `start` up to `end`. */
export function linesOf(buffer: IBuffer, start = 0, end = buffer.length): Line[] {
  const lines: Line[] = [];
  for (let row = start; row < end; row++) {
    const cells = buffer.getLine(row);
    const text = cells?.translateToString(true) ?? "";
    const last = lines.at(-1);
    if (last && cells?.isWrapped) last.text += text;
    else lines.push({ row, text });
  }
  for (const line of lines) line.text = line.text.trimEnd();
  return lines;
}

export function withoutBlankEnd(lines: Line[]): Line[] {
  return lines.slice(0, lines.findLastIndex(({ text }) => text) + 1);
}

/** Of the lines that `fit`, the one nearest to where it is expected. */
export function nearest(lines: Line[], expected: number, fits: (index: number) => boolean): Line | undefined {
  const start = Math.max(0, Math.min(expected, lines.length - 1));
  for (let distance = 0; distance < lines.length; distance++) {
    for (const index of [start - distance, start + distance]) {
      if (lines[index] && fits(index)) return lines[index];
    }
  }
  return undefined;
}
