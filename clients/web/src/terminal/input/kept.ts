import { load, store } from "../../state/storage.ts";

const LIFE_MS = 14 * 24 * 60 * 60 * 1000;

type Stored<T> = Record<string, { value: T; at: number }>;

/** A value for each terminal, by its address, that outlasts the page for two weeks. Every tab sees it. */
export class Kept<T> {
  constructor(private readonly key: string) {}

  get addresses(): string[] {
    return Object.keys(this.#load());
  }

  get(address: string): T | undefined {
    return this.#load()[address]?.value;
  }

  /** Returns false if the browser has no room for it. */
  set(address: string, value: T | undefined): boolean {
    const { [address]: _, ...others } = this.#load();
    try {
      store(this.key, value === undefined ? others : { ...others, [address]: { value, at: Date.now() } });
      return true;
    } catch {
      // An older value must not pass for this one.
      if (value !== undefined) this.set(address, undefined);
      return false;
    }
  }

  clear(): void {
    store(this.key, {});
  }

  #load(): Stored<T> {
    const all = Object.entries(load<Stored<T>>(this.key) ?? {});
    return Object.fromEntries(all.filter(([, { at }]) => Date.now() - at < LIFE_MS));
  }
}

/** What is in the prompt box and has not been sent. */
export const drafts = new Kept<string>("drafts");
