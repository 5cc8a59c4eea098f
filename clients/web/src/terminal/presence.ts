import { Signal } from "../state/signal.ts";

/** As long as the daemon believes one `terminal.look`. */
const PRESENT_MS = 60_000;

/** Whether a person is at this page: it is in front, and has had a key or a touch within the last minute. */
class Presence {
  /** Raised at each sign of life, and when the page goes to the background. */
  readonly changed = new Signal();
  #until = 0;

  constructor() {
    const options = { capture: true, passive: true };
    for (const type of ["keydown", "input", "pointerdown", "wheel"])
      addEventListener(type, () => this.#set(true), options);
    addEventListener("focus", () => this.#set(true));
    addEventListener("blur", () => this.#set(false));
    document.addEventListener("visibilitychange", () => this.#set(document.hasFocus()));
    this.#set(document.hasFocus());
  }

  get here(): boolean {
    return Date.now() < this.#until;
  }

  #set(here: boolean): void {
    this.#until = here && !document.hidden ? Date.now() + PRESENT_MS : 0;
    this.changed.raise();
  }
}

export const presence = new Presence();
