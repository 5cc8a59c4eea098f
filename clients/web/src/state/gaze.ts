import { canDismiss, dismiss } from "./inbox.ts";
import { needOf } from "./needs.ts";
import { followPresence, isPresent } from "./presence.ts";
import type { Entry } from "./workspace.ts";

const RENEW_MS = 5000;

export interface Watched {
  entry(): Entry;
  look(looking: boolean): void;
  /** Whether the user's attention is on it, rather than on another that is also on show. */
  isActive(): boolean;
  contains(target: Node): boolean;
}

/**
 * Tells the daemon that a person sees a terminal. News counts as seen only by something that they do after it
 * came: merely having the terminal open would swallow what arrives just after they walk away.
 */
export class Gaze {
  readonly stop: () => void;
  #renewedAt = 0;
  /** The need that was on show when the user last did anything. */
  #noticed: string | undefined;

  constructor(private readonly watched: Watched) {
    this.stop = followPresence({
      onActivity: (target) => (target && watched.contains(target) ? this.see() : this.#renew()),
      onReturn: () => (watched.isActive() ? this.see() : this.#renew()),
      onLeave: () => this.#leave(),
    });
    if (isPresent()) this.#renew();
  }

  see(): void {
    if (!isPresent()) return;
    this.#renew();
    const entry = this.watched.entry();
    if (!canDismiss(entry)) return;
    this.#noticed = undefined; // The same notification may come again, and is then news.
    dismiss(entry).catch(() => {}); // It stays in the inbox.
  }

  #renew(): void {
    this.#noticed = needOf(this.watched.entry().terminal)?.key;
    if (Date.now() - this.#renewedAt < RENEW_MS) return;
    this.#renewedAt = Date.now();
    this.watched.look(true);
  }

  #leave(): void {
    this.#renewedAt = 0;
    // Ending a look drops the news that it held back, and a phone locks itself. One that lapses has it sent.
    const key = needOf(this.watched.entry().terminal)?.key;
    if (!key || key === this.#noticed) this.watched.look(false);
  }
}
