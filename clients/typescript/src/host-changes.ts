import { MANAGE_HOST } from "./capabilities.js";
import type { Link } from "./link.js";

type Listener = (topic?: string) => void;

/** The topics of `host.changed`, across reconnections. */
export class HostChanges {
  readonly #listeners = new Set<Listener>();

  constructor(link: Link) {
    const subscribe = () => {
      const { connection } = link;
      if (!connection?.capabilities.includes(MANAGE_HOST)) return;
      connection.routes.set("host.changed", ({ method, params }) => {
        if (method === "host.changed") this.#announce(params.topic);
      });
      connection.call("host.subscribe", {}, () => this.#announce()).catch(() => connection.close());
    };
    link.onState(subscribe);
    subscribe();
  }

  follow(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #announce(topic?: string): void {
    for (const listener of [...this.#listeners]) listener(topic);
  }
}
