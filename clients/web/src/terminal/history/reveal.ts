// Finding, in the emulator, a line that the daemon has named.

import type { Terminal } from "@xterm/xterm";
import type { Command, Match } from "orca-daemon-client";
import type { Entry } from "../../state/workspace.ts";
import { linesOf, nearest, withoutBlankEnd } from "../screen/lines.ts";
import type { Panning } from "../screen/panning.ts";

const PATTERN_LENGTH = 200;

/**
 * Scroll to a match and select it, and say whether the emulator has it. Its text decides, because more output
 * may have come since the daemon counted. With `linesAbove`, that many lines before it go to the top of the view.
 */
export function revealMatch(
  emulator: Terminal,
  panning: Panning,
  match: Match,
  linesAbove?: number,
): boolean {
  if (match.fromEnd === null) return false;
  const lines = withoutBlankEnd(linesOf(emulator.buffer.active));
  const text = match.line.trimEnd();
  const line = nearest(lines, lines.length - match.fromEnd, (index) => lines[index]?.text === text);
  if (!line) return false;
  const index = lines.indexOf(line);
  if (linesAbove === undefined) {
    const start = match.spans[0]?.[0] ?? 0;
    panning.show(line.row + Math.floor(start / emulator.cols), start % emulator.cols);
  } else {
    panning.show(lines[Math.max(0, index - linesAbove)]?.row ?? 0, 0, { top: true });
  }
  emulator.selectLines(line.row, (lines[index + 1]?.row ?? line.row + 1) - 1);
  return true;
}

/** The last line of what was typed for a command. Only a search says where a numbered line now stands. */
export async function findCommand({ host, terminal }: Entry, command: Command): Promise<Match | undefined> {
  const cursor = Math.max(command.promptLine, command.outputLine - 1);
  const read = await host.client.call("terminal.read", { terminal: terminal.handle, cursor, limit: 1 });
  const pattern = [...(read.lines[0] ?? "").trim()].slice(0, PATTERN_LENGTH).join("") || "^$";
  const search = { terminal: terminal.handle, pattern, literal: pattern !== "^$" };
  let page: string | null | undefined;
  do {
    const { matches, nextPage } = await host.client.call("terminal.search", { ...search, page });
    const match = matches.find((match) => match.cursor !== null && match.cursor >= cursor);
    if (match) return match.cursor === cursor ? match : undefined;
    page = nextPage;
  } while (page);
  return undefined;
}
