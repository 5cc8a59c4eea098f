import { fill, h } from "./dom.ts";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where a refusal shows its reason. It takes no room while empty. */
export function problemLine(): HTMLElement {
  return h("p", { className: "problem", role: "alert" });
}

/** The daemon's messages put commands in backticks. */
export function showProblem(line: HTMLElement, error: unknown): void {
  const parts = messageOf(error).split(/`(orca [^`]+)`/);
  fill(line, ...parts.map((part, index) => (index % 2 ? h("code", {}, part) : part)));
}
