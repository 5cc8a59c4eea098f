import type { Changed, Terminal } from "./generated.js";
import type { Link } from "./link.js";

type Listener = (terminals: ReadonlyMap<string, Terminal>, change?: Changed) => void;

/** A copy of the daemon's terminals by handle, oldest first, kept by `events.subscribe`. */
export class TerminalList {
  readonly #listeners = new Set<Listener>();
  #terminals: Map<string, Terminal> | undefined;

  constructor(link: Link) {
    const subscribe = () => {
      const { connection } = link;
      connection?.routes.set("terminal.changed", ({ method, params }) => {
        if (method === "terminal.changed") this.#apply(params);
      });
      connection
        ?.call("events.subscribe", {}, ({ terminals }) => {
          this.#terminals = new Map(terminals.map((terminal) => [terminal.handle, terminal]));
          this.#announce();
        })
        // A list that is not kept up must not pass for a live one, so start over on a new connection.
        .catch(() => connection.close());
    };
    link.onState(subscribe);
    subscribe();
  }

  follow(listener: Listener): () => void {
    this.#listeners.add(listener);
    if (this.#terminals) listener(this.#terminals);
    return () => this.#listeners.delete(listener);
  }

  #apply(change: Changed): void {
    if (change.kind === "removed") this.#terminals?.delete(change.terminal.handle);
    else this.#terminals?.set(change.terminal.handle, change.terminal);
    this.#announce(change);
  }

  #announce(change?: Changed): void {
    const terminals = this.#terminals;
    if (terminals) for (const listener of [...this.#listeners]) listener(terminals, change);
  }
}
