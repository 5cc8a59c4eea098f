import type { Agent, Project, Shell } from "orca-daemon-client";
import type { Host } from "./host.ts";

/** What a new terminal can be on one host. */
export interface Offers {
  projects: Project[];
  /** Only Windows lets a caller choose. */
  shells: Shell[];
  agents: Agent[];
}

export const NO_OFFERS: Offers = { projects: [], shells: [], agents: [] };

export async function offersOf(host: Host): Promise<Offers> {
  const [{ projects }, { shells }, { agents }] = await Promise.all([
    host.client.call("project.list"),
    host.client.call("shell.list"),
    host.has("host.manage.v1") ? host.client.call("agent.list") : NO_OFFERS,
  ]);
  return { projects, shells: shells.filter(({ selectableAs }) => selectableAs), agents };
}
