import type { Terminal } from "orca-daemon-client";
import { fill, h } from "../widgets/dom.ts";

/** Show the folder, and the program's own title where an assigned one has taken its place. */
export function showDetail(element: HTMLElement, { title, programTitle, cwd }: Terminal): void {
  // Right to left, so that a long folder loses its start rather than its name.
  const folder = h("span", { dir: "rtl" }, h("bdi", { dir: "ltr" }, cwd));
  fill(element, folder, title && programTitle && h("span", {}, ` · ${programTitle}`));
}
