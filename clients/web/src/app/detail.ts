import type { Terminal } from "orca-daemon-client";
import { remarksOn } from "../state/labels.ts";
import { fill, h } from "../widgets/dom.ts";

/** Show the folder, and after it the program. */
export function showDetail(element: HTMLElement, terminal: Terminal): void {
  const { cwd, cwdHost } = terminal;
  const path = cwdHost ? `${cwdHost}:${cwd}` : cwd;
  const remarks = remarksOn(terminal)
    .map((remark) => ` · ${remark}`)
    .join("");
  if (element.textContent === path + remarks) return;
  // Right to left, so that a long folder loses its start rather than its name.
  const folder = h("span", { dir: "rtl" }, h("bdi", { dir: "ltr" }, path));
  fill(element, folder, remarks && h("span", {}, remarks));
}
