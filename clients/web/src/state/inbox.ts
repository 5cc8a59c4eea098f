import { KINDS, type Need, needOf } from "./needs.ts";
import { Signal } from "./signal.ts";
import type { Entry, Workspace } from "./workspace.ts";

export interface Item {
  entry: Entry;
  need: Need;
  /** Unknown for a bell or a notification that came before this page was open. */
  since: number | undefined;
  /** The start of a finished agent's answer, once it has been fetched. */
  excerpt?: string;
}

const EXCERPT_LENGTH = 300;
/** The daemon gives a hook this long to report its answer. */
const ANSWER_MS = 10_000;
const MOST_FETCHES = 4;

/** The terminals that need a person, on every host. */
export class Inbox {
  readonly changed = new Signal();
  /** Hears of each new need, but not of those that a host had when it was first reached. */
  onNews: (item: Item) => void = () => {};
  #items = new Map<string, Item>();
  #sorted: Item[] | undefined;
  readonly #listed = new WeakSet<object>();
  readonly #unfetched = new Set<string>();
  #fetching = 0;

  constructor(workspace: Workspace) {
    workspace.onUpdate((entry) => this.#take(entry));
    workspace.regrouped.follow(() => {
      for (const address of this.#items.keys()) if (!workspace.find(address)) this.#items.delete(address);
      for (const entry of workspace.entries) this.#take(entry);
      for (const host of workspace.hosts) if (host.terminals) this.#listed.add(host);
      this.#announce();
    });
  }

  /** The most urgent kind first, and within a kind the one that has waited longest. */
  get items(): Item[] {
    const rank = ({ need }: Item) => KINDS.indexOf(need.kind);
    this.#sorted ??= [...this.#items.values()].sort(
      (a, b) => rank(a) - rank(b) || (a.since ?? 0) - (b.since ?? 0),
    );
    return this.#sorted;
  }

  has(address: string): boolean {
    return this.#items.has(address);
  }

  #take(entry: Entry): void {
    const { address, host } = entry;
    const need = needOf(entry.terminal);
    const before = this.#items.get(address);
    if (!need) {
      if (this.#items.delete(address)) this.#announce();
      return;
    }
    if (before?.need.key === need.key) {
      this.#items.set(address, { ...before, entry, need });
    } else {
      const isNews = this.#listed.has(host);
      const item = { entry, need, since: need.since ?? (isNews ? Date.now() : undefined) };
      this.#items.set(address, item);
      if (isNews) this.onNews(item);
      if (need.kind === "done") this.#unfetched.add(address);
      void this.#fetchAnswers();
    }
    this.#announce();
  }

  #announce(): void {
    this.#sorted = undefined;
    this.changed.raise();
  }

  async #fetchAnswers(): Promise<void> {
    if (this.#fetching >= MOST_FETCHES) return;
    this.#fetching++;
    for (const address of this.#unfetched) {
      this.#unfetched.delete(address);
      const asked = this.#items.get(address);
      if (asked?.need.kind !== "done") continue;
      const answer = await answerOf(asked.entry);
      const item = this.#items.get(address);
      if (!answer || item?.need.key !== asked.need.key) continue;
      this.#items.set(address, { ...item, excerpt: answer.trim().slice(0, EXCERPT_LENGTH) });
      this.#announce();
    }
    this.#fetching--;
  }
}

/** The agent's last message, where a hook reports one. That can come a little after the end of its turn. */
export function answerOf({ host, terminal }: Entry): Promise<string | undefined> {
  return host.client
    .call("terminal.wait", { terminal: terminal.handle, for: "settled", timeoutMs: ANSWER_MS })
    .then(
      ({ answer }) => answer,
      () => undefined,
    );
}

/** A question stays until it is answered, and a device that may only watch cannot speak for the others. */
export function canDismiss({ host, terminal }: Entry): boolean {
  const kind = needOf(terminal)?.kind;
  return (
    !!kind && kind !== "blocked" && host.connected && host.canControl && host.has("terminal.program-state.v1")
  );
}

export function dismiss({ host, terminal }: Entry): Promise<unknown> {
  return host.client.call("terminal.seen", { terminal: terminal.handle });
}
