import type { Terminal } from "@xterm/xterm";
import type { StreamEvent } from "orca-daemon-client";

// What xterm.js's own reset leaves behind: half a character or sequence (hence CAN, and as bytes),
// a hidden cursor, and colours that a program set. It also draws no cursor until it has had the focus or
// visited the alternate screen, and a phone that only watches never gives it the focus.
const LEFTOVERS = new TextEncoder().encode(
  "\x18\x1b[?1049h\x1b[?25h\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07",
);

/**
 * Apply one event, and resolve once it is parsed. xterm.js parses later than `write` but resizes at once,
 * so this wait is what keeps a resize at its place in the stream, and an ack behind the parser.
 */
export async function play(emulator: Terminal, event: StreamEvent): Promise<void> {
  const write = (data: string | Uint8Array) => new Promise<void>((resolve) => emulator.write(data, resolve));
  if (event.type === "output") {
    await write(event.data);
  } else if (event.type === "resized") {
    emulator.resize(event.cols, event.rows);
  } else if (event.type === "reset") {
    await write(LEFTOVERS);
    emulator.reset();
    emulator.resize(event.cols, event.rows);
    await write(event.ansi);
  }
}

/**
 * Make an emulator whose program has ended safe to resize here. xterm.js drops rows under the cursor, and cuts
 * the cursor's own, since it expects a program to draw them again. So the cursor goes below all the text.
 */
export async function parkCursor(emulator: Terminal): Promise<void> {
  const { active } = emulator.buffer;
  let row = emulator.rows;
  while (row > 1 && !active.getLine(active.baseY + row - 1)?.translateToString(true)) row--;
  await new Promise<void>((resolve) => emulator.write(`\x18\x1b[r\x1b[?25l\x1b[${row}H\r\n`, resolve));
}
