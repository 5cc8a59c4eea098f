import type { Terminal } from "orca-daemon-client";
import type { Credentials } from "./credentials.ts";
import { Host } from "./host.ts";
import { Signal } from "./signal.ts";

/** A terminal and where it runs. `address` is the page's fragment while it is open. */
export interface Entry {
  host: Host;
  terminal: Terminal;
  address: string;
}

export function entryOf(host: Host, terminal: Terminal): Entry {
  const place = host.environment === undefined ? "" : `&environment=${encodeURIComponent(host.environment)}`;
  return { host, terminal, address: `#terminal=${encodeURIComponent(terminal.handle)}${place}` };
}

/** Every host that this browser can reach, and which terminal is open. */
export class Workspace {
  readonly changed = new Signal();
  readonly local: Host;
  #environments = new Map<string, Host>();

  constructor(readonly credentials: Credentials) {
    this.local = new Host(credentials.token, undefined, this.changed.raise);
    this.local.client.onState(() => this.#findEnvironments());
    addEventListener("hashchange", this.changed.raise);
  }

  get hosts(): Host[] {
    return [this.local, ...this.#environments.values()];
  }

  /** In the list's order: by host, then by project, then oldest first. */
  get entries(): Entry[] {
    return this.hosts.flatMap((host) =>
      [...(host.terminals?.values() ?? [])]
        .sort((a, b) => (a.project ?? "").localeCompare(b.project ?? ""))
        .map((terminal) => entryOf(host, terminal)),
    );
  }

  get selected(): Entry | undefined {
    const address = new URLSearchParams(location.hash.slice(1));
    const host = this.hosts.find((host) => host.environment === (address.get("environment") ?? undefined));
    const terminal = host?.terminals?.get(address.get("terminal") ?? "");
    return host && terminal && entryOf(host, terminal);
  }

  /** Open a terminal, or none. Only leaving the list adds to the history, so Back always returns to it. */
  open(address?: string): void {
    if (location.hash) history.replaceState(history.state, "", address ?? location.pathname);
    else if (address) history.pushState("opened", "", address);
    this.changed.raise();
  }

  backToList(): void {
    if (history.state === "opened") history.back();
    else this.open();
  }

  /** After sleep or a change of network, a socket can be dead with no sign of it. */
  wake(): void {
    for (const host of this.hosts) host.client.wake();
    this.#findEnvironments();
  }

  #findEnvironments(): void {
    if (!this.local.connected || !this.local.isOwner) return;
    this.local.client.call("environment.list").then(
      ({ environments }) => {
        const before = this.#environments;
        this.#environments = new Map();
        for (const { name } of environments) {
          const known = before.get(name);
          // One that refused its token may have been paired again since.
          const usable = known?.client.state.name === "closed" ? undefined : known;
          this.#environments.set(name, usable ?? new Host(this.credentials.token, name, this.changed.raise));
          before.delete(name);
        }
        for (const removed of before.values()) removed.client.close();
        this.changed.raise();
      },
      () => {}, // The list stays as it is until the next connection or wake.
    );
  }
}
