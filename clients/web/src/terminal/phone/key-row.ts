import { button, iconButton } from "../../widgets/controls.ts";
import { h } from "../../widgets/dom.ts";
import type { IconName } from "../../widgets/icons.ts";
import type { Keyboard } from "../input/keyboard.ts";

/** The keys that a phone's keyboard lacks. Those that answer an agent come first, and the rest scroll in. */
export function keyRow(keyboard: Keyboard): HTMLElement {
  const labelled = (label: string, key: string, ariaLabel = label) =>
    Object.assign(
      button(label, () => keyboard.press(key)),
      { ariaLabel },
    );
  const drawn = (icon: IconName, key: string) => iconButton(icon, key, () => keyboard.press(key));
  const control = button("Ctrl", () => {
    keyboard.control = !keyboard.control;
  });
  keyboard.controlChanged.follow(() => {
    control.ariaPressed = String(keyboard.control);
  });

  return h(
    "div",
    // Pressing a key must not take the focus, or the on-screen keyboard would close.
    { className: "keys", role: "group", ariaLabel: "Keys", onmousedown: (event) => event.preventDefault() },
    labelled("Esc", "Escape"),
    drawn("up", "Up"),
    drawn("down", "Down"),
    drawn("send", "Enter"),
    labelled("Tab", "Tab"),
    labelled("⇧Tab", "S-Tab", "Shift+Tab"),
    iconButton("interrupt", "Interrupt", () => keyboard.press("C-c"), "Ctrl+C"),
    control,
    drawn("left", "Left"),
    drawn("right", "Right"),
  );
}
