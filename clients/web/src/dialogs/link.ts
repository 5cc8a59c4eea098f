import { showForm } from "../widgets/dialog.ts";
import { h } from "../widgets/dom.ts";

/** Only ever called for a click. */
export function openLink(address: string): void {
  if (/^https?:/i.test(address)) open(address, "_blank", "noopener,noreferrer");
}

export function confirmLink(address: string): void {
  // Parsed, so that look-alike letters in a host name show as punycode.
  const { href } = new URL(address);
  const content = [h("p", { className: "address" }, href)];
  showForm({ title: "Open this link?", content, action: "Open", submit: () => openLink(href) });
}
