import type { Changed, Terminal } from "orca-daemon-client";
import { addressInPage, addressOf, placeOf } from "./address.ts";
import type { Credentials } from "./credentials.ts";
import { FirstPrompts } from "./first-prompts.ts";
import { Host } from "./host.ts";
import { Signal } from "./signal.ts";
import { Splits } from "./splits.ts";
import { load, store } from "./storage.ts";

/** A terminal and where it runs. `address` is the page's fragment while it is open. */
export interface Entry {
  host: Host;
  terminal: Terminal;
  address: string;
}

export function entryOf(host: Host, terminal: Terminal): Entry {
  return { host, terminal, address: addressOf({ handle: terminal.handle, environment: host.environment }) };
}

const { compare } = new Intl.Collator();

/** Every host that this browser can reach, and which of their terminals are open. */
export class Workspace {
  /** Anything changed. What follows this must not cost more as the terminals grow in number. */
  readonly changed = new Signal();
  /** A host or a terminal came or went, or a host's connection changed. */
  readonly regrouped = new Signal();
  /** The user has asked for a terminal, which should now take the focus. */
  readonly opened = new Signal();
  readonly local: Host;
  readonly firstPrompts: FirstPrompts;
  /** A tab keeps its own splits, and a new tab starts with the latest of any. */
  readonly splits = new Splits(load("splits", sessionStorage) ?? load("splits"));
  readonly #updateListeners = new Set<(entry: Entry) => void>();
  #environments = new Map<string, Host>();

  constructor(readonly credentials: Credentials) {
    this.local = this.#connect(undefined);
    this.local.client.onHostChanged((topic = "environments") => {
      if (topic === "environments") this.#findEnvironments();
    });
    this.firstPrompts = new FirstPrompts(this);
    this.splits.show(addressInPage());
    addEventListener("hashchange", () => this.#show(addressInPage()));
  }

  get hosts(): Host[] {
    return [this.local, ...this.#environments.values()];
  }

  /** In the list's order: by host, then by project, then oldest first. */
  get entries(): Entry[] {
    return this.hosts.flatMap((host) =>
      [...(host.terminals?.values() ?? [])]
        .sort((a, b) => compare(a.project ?? "", b.project ?? ""))
        .map((terminal) => entryOf(host, terminal)),
    );
  }

  get selected(): Entry | undefined {
    return this.find(location.hash);
  }

  find(address: string | undefined): Entry | undefined {
    const place = placeOf(address ?? "");
    const host = place?.environment === undefined ? this.local : this.#environments.get(place.environment);
    const terminal = place && host?.terminals?.get(place.handle);
    return host && terminal && entryOf(host, terminal);
  }

  /** Hear of each change within one terminal. Returns a function that stops it. */
  onUpdate(listener: (entry: Entry) => void): () => void {
    this.#updateListeners.add(listener);
    return () => this.#updateListeners.delete(listener);
  }

  /** Open a terminal, or none. Only leaving the list adds to the history, so Back always returns to it. */
  open(address?: string): void {
    if (location.hash) history.replaceState(history.state, "", address ?? location.pathname);
    else if (address) history.pushState("opened", "", address);
    this.#show(address);
    this.opened.raise();
  }

  backToList(): void {
    if (history.state === "opened") history.back();
    else this.open();
  }

  /** Change the splits. The page's address follows the active tile. */
  rearrange(change: (splits: Splits) => void): void {
    change(this.splits);
    const { address } = this.splits.active;
    if (address !== addressInPage()) history.replaceState(history.state, "", address ?? location.pathname);
    this.#show(address);
  }

  /** After sleep or a change of network, a socket can be dead with no sign of it. */
  wake(): void {
    for (const host of this.hosts) host.client.wake();
  }

  #show(address: string | undefined): void {
    this.splits.show(address);
    this.changed.raise();
    try {
      for (const area of [sessionStorage, localStorage]) store("splits", this.splits.saved, area);
    } catch {
      // With the browser's storage full, the splits last until the next reload.
    }
  }

  #connect(environment: string | undefined): Host {
    return new Host(this.credentials.token, environment, {
      onState: () => this.#regroup(),
      onTerminals: (host, change) => this.#onTerminals(host, change),
    });
  }

  #regroup(): void {
    this.regrouped.raise();
    this.changed.raise();
  }

  #onTerminals(host: Host, change: Changed | undefined): void {
    if (change?.kind === "updated") {
      for (const listener of this.#updateListeners) listener(entryOf(host, change.terminal));
      this.changed.raise();
      return;
    }
    // Not every tile whose terminal is unknown: a create is answered before its terminal is announced.
    if (change?.kind === "removed")
      this.#dropTiles((address) => address === entryOf(host, change.terminal).address);
    if (!change) this.#dropTiles((address) => placeOf(address)?.environment === host.environment);
    this.#regroup();
  }

  #dropTiles(mayBeGone: (address: string) => boolean): void {
    const gone = this.splits.tiles.filter(
      ({ address }) => address && mayBeGone(address) && !this.find(address),
    );
    if (!gone.length || !this.splits.divided) return;
    const drop = () => {
      for (const tile of gone) this.splits.remove(tile);
    };
    // A narrow window that shows the list stays there.
    if (location.hash) this.rearrange(drop);
    else drop();
  }

  #findEnvironments(): void {
    if (!this.local.isOwner) return;
    this.local.client.call("environment.list").then(
      ({ environments }) => {
        const before = this.#environments;
        this.#environments = new Map();
        for (const { name } of environments) {
          const known = before.get(name);
          // One that refused its token may have been paired again since.
          const usable = known?.client.state.name === "closed" ? undefined : known;
          this.#environments.set(name, usable ?? this.#connect(name));
          before.delete(name);
        }
        for (const removed of before.values()) removed.client.close();
        this.#dropTiles(
          (address) => !this.hosts.some((host) => host.environment === placeOf(address)?.environment),
        );
        this.#regroup();
      },
      () => {}, // The list stays as it is until the next change or connection.
    );
  }
}
