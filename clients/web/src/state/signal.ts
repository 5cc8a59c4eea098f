/** Tells listeners that something changed, once for all the changes of a turn. */
export class Signal {
  readonly #listeners = new Set<() => void>();
  #due = false;

  /** Calls `listener` now and after each change. Returns a function that stops it. */
  follow(listener: () => void): () => void {
    this.#listeners.add(listener);
    listener();
    return () => this.#listeners.delete(listener);
  }

  readonly raise = (): void => {
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => {
      this.#due = false;
      for (const listener of this.#listeners) listener();
    });
  };
}
