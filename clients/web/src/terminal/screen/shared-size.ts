import type { TerminalStream, Viewport } from "orca-daemon-client";
import { handheld } from "../../app/layout.ts";
import type { Entry } from "../../state/workspace.ts";
import { report } from "../../widgets/toast.ts";

/** Dragging a window's edge gives a size for every frame, and the daemon reflows its history for each. */
const SETTLE_MS = 80;

export function sameSize(a: Viewport | undefined, b: Viewport | undefined): boolean {
  return a?.cols === b?.cols && a?.rows === b?.rows;
}

/**
 * Tells the daemon the size wanted here. A desktop sets it. A phone leaves it alone, even when it types, until
 * its user asks for a fit. It then borrows the size, and gives it back whenever the page is out of sight.
 */
export class SharedSize {
  /** Whether this phone's user has asked for a fit. */
  borrows = false;
  #wanted: Viewport | undefined;
  #applied = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly entry: () => Entry,
    private readonly stream: () => TerminalStream,
    signal: AbortSignal,
  ) {
    document.addEventListener("visibilitychange", () => this.#offer(), { signal });
    handheld.addEventListener("change", () => this.#offer(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get mayResize(): boolean {
    const { host, terminal } = this.entry();
    return host.canControl && terminal.status === "running";
  }

  want(viewport: Viewport): void {
    if (sameSize(viewport, this.#wanted)) return;
    const first = !this.#wanted;
    this.#wanted = viewport;
    clearTimeout(this.#timer);
    if (first) this.apply();
    else this.#timer = setTimeout(() => this.apply(), SETTLE_MS);
  }

  /** Make up for a resize that found the host out of reach. A reconnection alone claims nothing. */
  retry(): void {
    if (!this.#applied && this.entry().host.connected) this.apply();
  }

  /** The user asks for this window's size. */
  fit(): void {
    this.borrows = handheld.matches;
    this.apply();
    // Empty text counts as typing, which is what makes a subscriber's size apply.
    if (this.borrows) this.stream().send({ text: "" }).catch(report);
  }

  giveBack(): void {
    this.borrows = false;
    this.#offer();
  }

  apply(): void {
    if (!this.#wanted) return;
    this.#applied = true;
    if (this.mayResize && !handheld.matches) this.#resize(this.#wanted);
    this.#offer();
  }

  #resize(size: Viewport): void {
    const { host, terminal } = this.entry();
    host.client.call("terminal.resize", { terminal: terminal.handle, ...size }).catch((error) => {
      if (!host.connected || error.code === "outcome_unknown") this.#applied = false;
      else if (error.code !== "terminal_exited") report(error);
    });
  }

  /** Name the size that the terminal takes when someone types here. */
  #offer(): void {
    const offered = !handheld.matches || (this.borrows && !document.hidden);
    this.stream().setViewport(offered ? this.#wanted : undefined);
  }
}
