import type { Match, SearchParams } from "orca-daemon-client";
import { type Entry, entryOf, type Workspace } from "./workspace.ts";

const MOST_MATCHES = 300;
const MOST_PER_TERMINAL = 30;

export interface Findings {
  terminals: { entry: Entry; matches: Match[] }[];
  /** Why there may be more. */
  gaps: string[];
}

/** Search the output of every terminal on every host. A host that fails leaves a gap, and stops no other. */
export async function searchAll(
  workspace: Workspace,
  query: Pick<SearchParams, "pattern" | "literal" | "ignoreCase">,
): Promise<Findings> {
  const { hosts } = workspace;
  const params = { ...query, limit: MOST_MATCHES, limitPerTerminal: MOST_PER_TERMINAL };
  const outcomes = await Promise.allSettled(
    hosts.map(({ client }) => client.call("terminal.search", params)),
  );
  const findings: Findings = { terminals: [], gaps: [] };
  hosts.forEach((host, index) => {
    const outcome = outcomes[index] as (typeof outcomes)[number];
    if (outcome.status === "rejected") {
      const { code, message } = outcome.reason;
      if (code === "invalid_argument") throw outcome.reason;
      findings.gaps.push(
        `${host.name} was not searched${host.connected ? `: ${message}` : ": it is out of reach."}`,
      );
      return;
    }
    const { matches, limited, truncated } = outcome.value;
    for (const handle of new Set(matches.map(({ terminal }) => terminal))) {
      const terminal = host.terminals?.get(handle);
      const own = matches.filter((match) => match.terminal === handle);
      if (terminal) findings.terminals.push({ entry: entryOf(host, terminal), matches: own });
    }
    if (limited) findings.gaps.push("There are more: narrow the search.");
    if (truncated) findings.gaps.push("Some older output is no longer kept.");
  });
  return { ...findings, gaps: [...new Set(findings.gaps)] };
}
