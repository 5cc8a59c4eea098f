import { conditionOf, nameOf, programOf, remarksOn } from "./labels.ts";
import type { Entry } from "./workspace.ts";

/** Whether each word of `filter` is somewhere in what the list says of a terminal, in any order. */
export function matches({ host, terminal }: Entry, filter: string): boolean {
  if (!filter.trim()) return true;
  const { cwd, cwdHost, project } = terminal;
  const place = [cwd, cwdHost, project, host.name, host.status?.hostname];
  const facts = [nameOf(terminal), programOf(terminal), ...remarksOn(terminal), conditionOf(terminal).label];
  const text = [...facts, ...place].join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
