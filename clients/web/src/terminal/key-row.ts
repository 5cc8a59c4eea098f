import { button, iconButton } from "../widgets/controls.ts";
import { h } from "../widgets/dom.ts";
import type { Keyboard } from "./keyboard.ts";

const ARROWS = { Left: "left", Down: "down", Up: "up", Right: "right" } as const;

/** The keys that a phone's keyboard lacks. Ctrl stays down for the next key, from here or from there. */
export function keyRow(keyboard: Keyboard): HTMLElement {
  const control = button("Ctrl", () => hold(control.ariaPressed !== "true"));
  const hold = (down: boolean) => {
    control.ariaPressed = String(down);
  };
  const release = () => {
    const wasDown = control.ariaPressed === "true";
    hold(false);
    return wasDown;
  };
  const press = (key: string) => () => {
    const prefix = release() && key in ARROWS ? "C-" : "";
    keyboard.type({ keys: [prefix + key] });
  };
  const interrupt = () => {
    release();
    keyboard.type({ interrupt: true });
  };
  const named = (label: string, ariaLabel: string, action: () => void) =>
    Object.assign(button(label, action), { ariaLabel });
  hold(false);
  keyboard.modify = (text) =>
    release() && /^[ @-_a-z]$/.test(text) ? String.fromCharCode(text.charCodeAt(0) & 0x1f) : text;

  return h(
    "div",
    // Pressing a key must not take the focus, or the on-screen keyboard would close.
    { className: "keys", role: "group", ariaLabel: "Keys", onmousedown: (event) => event.preventDefault() },
    button("Esc", press("Escape")),
    button("Tab", press("Tab")),
    named("⇧Tab", "Shift+Tab", press("S-Tab")),
    control,
    named("^C", "Interrupt", interrupt),
    ...Object.entries(ARROWS).map(([key, name]) => iconButton(name, key, press(key))),
  );
}
