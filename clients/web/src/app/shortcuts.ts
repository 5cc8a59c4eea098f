// Every shortcut holds Ctrl+Shift, or ⌘⇧ on a Mac, because programs need the plain Ctrl and Alt keys.
// N, T and W are missing because browsers keep those for themselves.
// Only one that `repeats` acts again while it is held. One that `yields` is left to a text box, and to the
// program while it has nothing to do.

import { MAC } from "./layout.ts";

export const SHORTCUTS = {
  create: { key: "Enter", label: "New terminal", needsControl: true },
  next: { key: "ArrowDown", label: "Next terminal", repeats: true },
  previous: { key: "ArrowUp", label: "Previous terminal", repeats: true },
  inbox: { key: " ", label: "Read and answer the first in the inbox" },
  attention: { key: "A", label: "Next terminal that needs attention" },
  list: { key: "L", label: "Go to the list" },
  splitRight: { key: "D", label: "Split right" },
  splitDown: { key: "B", label: "Split down" },
  nextSplit: { key: "ArrowRight", label: "Next split", yields: true },
  previousSplit: { key: "ArrowLeft", label: "Previous split", yields: true },
  unsplit: { key: "Backspace", label: "Remove split", yields: true },
  search: { key: "F", label: "Search" },
  searchAll: { key: "G", label: "Search all terminals" },
  commands: { key: "H", label: "List the commands" },
  earlierCommand: { key: "K", label: "Earlier command", repeats: true },
  laterCommand: { key: "J", label: "Later command", repeats: true },
  leave: { key: "M", label: "Leave the terminal, so that Tab moves on" },
  copy: { key: "C", label: "Copy" },
  paste: { key: "V", label: "Paste", needsControl: true },
  rename: { key: "E", label: "Rename", needsControl: true },
  close: { key: "X", label: "Close terminal", needsControl: true },
  settings: { key: "S", label: "Settings" },
};

export type Shortcut = keyof typeof SHORTCUTS;
export type Commands = Partial<Record<Shortcut, () => void>>;

const SYMBOLS: Record<string, string> = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  " ": "Space",
};

export function keysOf(shortcut: Shortcut): string {
  const { key } = SHORTCUTS[shortcut];
  if (MAC && (shortcut === "copy" || shortcut === "paste")) return `⌘${key}`;
  return (MAC ? "⌘⇧" : "Ctrl+Shift+") + (SYMBOLS[key] ?? key);
}

/** Run the command for each shortcut before the terminal can see the key. */
export function listenForShortcuts(commands: () => Commands): void {
  const listener = (event: KeyboardEvent) => {
    const held = event.shiftKey && !event.altKey && (MAC ? event.metaKey : event.ctrlKey);
    if (!held || document.querySelector("dialog[open]")) return;
    // A layout with no Latin letters goes by the key's position.
    const pressed = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    const name = (Object.keys(SHORTCUTS) as Shortcut[]).find(
      (n) => SHORTCUTS[n].key.toLowerCase() === pressed,
    );
    if (!name) return;
    const command = commands()[name];
    const inTextBox = (event.target as Element).matches("input, textarea:not(.xterm-helper-textarea)");
    if ("yields" in SHORTCUTS[name] && (inTextBox || !command)) return;
    event.stopPropagation();
    // The browser pastes by itself, so the page never needs permission to read the clipboard.
    if (name === "paste") return;
    event.preventDefault();
    if (!event.repeat || "repeats" in SHORTCUTS[name]) command?.();
  };
  addEventListener("keydown", listener, { capture: true });
}
