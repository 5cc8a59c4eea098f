import { WebLinksAddon } from "@xterm/addon-web-links";
import type { Terminal } from "@xterm/xterm";
import { confirmLink, openLink } from "../../dialogs/link.ts";
import { goesToProgram } from "./pointer.ts";

const DOUBLE_CLICK_MS = 400;

/** Open a link for one plain click. Other buttons, a double click and a drag each have a job already. */
export function followLinks(emulator: Terminal): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const onClick = (follow: (address: string) => void) => (event: MouseEvent, address: string) => {
    if (event.button || event.detail > 1 || goesToProgram(emulator, event)) return;
    if (!emulator.hasSelection()) timer = setTimeout(() => follow(address), DOUBLE_CLICK_MS);
  };
  emulator.element?.addEventListener("mousedown", () => clearTimeout(timer), { capture: true });
  emulator.loadAddon(new WebLinksAddon(onClick(openLink)));
  // An OSC 8 link can show any text, so its true address is shown before it opens.
  emulator.options.linkHandler = { activate: onClick(confirmLink) };
}
