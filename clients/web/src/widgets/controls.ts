import { h } from "./dom.ts";
import { type IconName, icon } from "./icons.ts";

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function iconButton(
  name: IconName,
  label: string,
  onclick: () => void,
  keys?: string,
): HTMLButtonElement {
  const title = keys ? `${label} (${keys})` : label;
  return h("button", { type: "button", className: "plain", ariaLabel: label, title, onclick }, icon(name));
}

/** For commands, paths and codes, which a phone must not correct or capitalise. */
export function literal<T extends HTMLElement>(control: T): T {
  const off = { autocapitalize: "off", autocomplete: "off", autocorrect: "off", spellcheck: "false" };
  for (const [name, value] of Object.entries(off)) control.setAttribute(name, value);
  return control;
}

export function options(labels: Iterable<readonly [value: string, label: string]>): HTMLOptionElement[] {
  return Array.from(labels, ([value, label]) => new Option(label, value));
}

let fields = 0;

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div",
    { className: "field" },
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

export function checkbox(label: string, box: HTMLInputElement, hint?: string): HTMLElement {
  box.type = "checkbox";
  return h("label", { className: "check" }, box, h("span", {}, label, hint && h("small", {}, hint)));
}

/** A box for several lines. Enter submits its form and Shift+Enter breaks the line, except on a touch screen. */
export function linesBox(properties: Partial<HTMLTextAreaElement> = {}): HTMLTextAreaElement {
  const box = h("textarea", { className: "lines", rows: 1, ...properties });
  box.onkeydown = (event) => {
    const plain = !event.shiftKey && !matchMedia("(pointer: coarse)").matches;
    if (event.key !== "Enter" || event.isComposing || !(plain || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) box.form?.requestSubmit();
  };
  return box;
}

/** The address of the app's icon, before any count is put on it. */
export const ICON = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href ?? "";

export function logo(): HTMLImageElement {
  return h("img", { className: "logo", src: ICON, alt: "" });
}
