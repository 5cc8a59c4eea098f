// xterm.js knows neither the kitty keyboard protocol nor modifyOtherKeys, and misses keys such as Ctrl+/.
// The daemon knows them all, and which is in force. So such keys go to it by name, and it encodes them.

import type { Terminal } from "@xterm/xterm";
import { MAC } from "../../app/layout.ts";

const KITTY_ALL_KEYS = 8;
const MODIFY_OTHER_KEYS = 4;

const FUNCTION_KEY =
  /^(Escape|Arrow(Up|Down|Left|Right)|Home|End|Page(Up|Down)|Insert|Delete|F([1-9]|1[0-2]))$/;
const EDITING_KEY = /^(Enter|Tab|Backspace)$/;
/** Scrolling, copy and paste, zoom, and changing tabs. */
const WINDOW_KEY = /^(S-Page(Up|Down)|[CS]-Insert|C-[-=0]|C-(S-)?\+)$/;
/** The browser's own, such as its developer tools. To most programs they are the same as without Shift. */
const BROWSER_KEY = /^C-S-[A-Z]$/;

/**
 * Decides which key presses go by name. It notes only that a program has asked for a protocol, and never that
 * it has stopped: a key that goes by name needlessly still arrives as it should.
 */
export class KeyNames {
  #protocolSeen = false;
  #allKeysSeen = false;

  constructor({ parser }: Terminal) {
    for (const prefix of [">", "="]) {
      parser.registerCsiHandler({ prefix, final: "u" }, ([flags]) => {
        this.#protocolSeen ||= !!flags;
        this.#allKeysSeen ||= !!(Number(flags) & KITTY_ALL_KEYS);
        return false;
      });
    }
    parser.registerCsiHandler({ prefix: ">", final: "m" }, ([resource, level]) => {
      this.#protocolSeen ||= resource === MODIFY_OTHER_KEYS && !!level;
      return false;
    });
  }

  /** The key's name for `terminal.send`, or undefined to leave it to xterm.js and the browser. */
  of(event: KeyboardEvent): string | undefined {
    const { ctrlKey, altKey, shiftKey } = event;
    if (event.metaKey || event.isComposing || event.keyCode === 229) return undefined;
    const isCharacter = [...event.key].length === 1;
    if (!isCharacter && !FUNCTION_KEY.test(event.key) && !EDITING_KEY.test(event.key)) return undefined;
    // AltGr, and Option on a Mac, choose a character.
    if (isCharacter && (event.getModifierState("AltGraph") || (MAC && altKey && !ctrlKey))) return undefined;

    if (!ctrlKey && !altKey && (isCharacter || !shiftKey)) {
      const encoded = FUNCTION_KEY.test(event.key) ? this.#protocolSeen : this.#allKeysSeen;
      return encoded ? event.key : undefined;
    }
    const modifiers = (ctrlKey ? "C-" : "") + (altKey ? "M-" : "") + (shiftKey ? "S-" : "");
    const name = modifiers + (isCharacter ? characterOf(event) : event.key);
    return WINDOW_KEY.test(name) || (BROWSER_KEY.test(name) && !this.#protocolSeen) ? undefined : name;
  }
}

/** Caps Lock does not count, and a layout with no Latin letters goes by the key's position. */
function characterOf({ key, code, shiftKey }: KeyboardEvent): string {
  const character = key > "~" && code.startsWith("Key") ? code.slice(3) : key;
  if (character > "~") return character;
  return shiftKey ? character.toUpperCase() : character.toLowerCase();
}
