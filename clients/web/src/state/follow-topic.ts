import type { Host } from "./host.ts";

/** Fetch something now, and again whenever the host says that it may have changed, until `closed`. */
export function followTopic(host: Host, topic: string, closed: AbortSignal, fetch: () => unknown): void {
  const stop = host.client.onHostChanged((changed = topic) => changed === topic && fetch());
  closed.addEventListener("abort", stop);
  fetch();
}
