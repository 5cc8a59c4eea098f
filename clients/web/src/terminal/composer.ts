import { iconButton } from "../widgets/controls.ts";
import { h } from "../widgets/dom.ts";
import type { Keyboard } from "./keyboard.ts";

/** Unsent text by terminal, so that a look at another one costs nothing. */
const drafts = new Map<string, string>();

/** A box to write a prompt in, with the phone's own corrections and dictation, and then submit it whole. */
export function composer(address: string, keyboard: Keyboard): HTMLElement {
  const box = h("textarea", { rows: 1, placeholder: "Write a prompt or command", ariaLabel: "Prompt" });
  box.autocapitalize = "off";
  const keep = (text: string) => {
    if (box.value !== text) box.value = text;
    if (text) drafts.set(address, text);
    else drafts.delete(address);
    box.rows = Math.min(5, text.split("\n").length);
  };
  const submit = () => {
    keyboard.type({ paste: box.value || undefined, enter: true });
    keep("");
  };
  box.oninput = () => keep(box.value);
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  };
  keep(drafts.get(address) ?? "");

  const send = iconButton("send", "Send", submit);
  send.className = "primary";
  send.onmousedown = (event) => event.preventDefault();
  return h("div", { className: "composer" }, box, send);
}
