import { Unicode11Addon } from "@xterm/addon-unicode11";
import type { IUnicodeVersionProvider, Terminal } from "@xterm/xterm";
import newerEmoji from "./newer-emoji.json";

const RANGES = newerEmoji.map((range) => range.split("-").map((code) => Number.parseInt(code, 16)));
const FIRST = RANGES[0]?.[0] ?? 0;

function isNewerEmoji(code: number): boolean {
  return code >= FIRST && RANGES.some(([first = 0, last = 0]) => first <= code && code <= last);
}

/**
 * Measure characters as the daemon's screen does: by Unicode 11, and two cells for the emoji that came after
 * it, up to Unicode 17. scripts/measure_widths.py makes the daemon's table from the same list.
 */
export function useDaemonWidths(emulator: Terminal): void {
  const register = (provider: IUnicodeVersionProvider) => {
    const widthOf = provider.wcwidth.bind(provider);
    provider.wcwidth = (code) => (isNewerEmoji(code) ? 2 : widthOf(code));
    emulator.unicode.register(provider);
    emulator.unicode.activeVersion = provider.version;
  };
  new Unicode11Addon().activate({ unicode: { register } } as Terminal);
}
