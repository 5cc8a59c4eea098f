import { h } from "./dom.ts";
import { messageOf } from "./problem.ts";

const SHOWN_MS = 6000;

export const toasts = h("div", { className: "toasts", role: "status" });

export function toast(text: string): void {
  if ([...toasts.children].some((shown) => shown.textContent === text)) return;
  const element = toasts.appendChild(h("p", { onclick: () => element.remove() }, text));
  setTimeout(() => element.remove(), SHOWN_MS);
}

export function report(error: unknown): void {
  toast(messageOf(error));
}
