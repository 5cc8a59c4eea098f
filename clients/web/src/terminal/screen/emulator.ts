import { type ITheme, Terminal } from "@xterm/xterm";
import { colour, isLight } from "../../app/theme.ts";
import { preferences } from "../../state/preferences.ts";
import { ignoreQueries } from "./queries.ts";
import { useDaemonWidths } from "./widths.ts";

const SCROLLBACK_LINES = 10_000;
const HUES = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

/** No clipboard addon is loaded, so a program can neither read nor set the clipboard with OSC 52. */
export function createEmulator(cols: number, rows: number): Terminal {
  const emulator = new Terminal({
    cols,
    rows,
    allowProposedApi: true,
    scrollback: SCROLLBACK_LINES,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--monospace"),
    lineHeight: 1.1, // at 1, a row clips the underscore of some fonts
    macOptionClickForcesSelection: true,
  });
  useDaemonWidths(emulator);
  ignoreQueries(emulator);
  return emulator;
}

export function applyPreferences({ options }: Terminal): void {
  options.theme = theme();
  // Most programs choose their colours for a dark background.
  options.minimumContrastRatio = isLight() ? 4.5 : 1;
  options.screenReaderMode = preferences.screenReader;
}

function theme(): ITheme {
  const palette = HUES.flatMap((hue) => [
    [hue.toLowerCase(), colour(`ansi-${hue.toLowerCase()}`)],
    [`bright${hue}`, colour(`ansi-bright-${hue.toLowerCase()}`)],
  ]);
  return {
    ...Object.fromEntries(palette),
    background: colour("background"),
    foreground: colour("text"),
    cursor: colour("accent"),
    cursorAccent: colour("background"),
    selectionBackground: colour("selection"),
  };
}
