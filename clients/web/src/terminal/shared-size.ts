import type { TerminalStream, Viewport } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import type { Entry } from "../state/workspace.ts";
import { report } from "../widgets/toast.ts";

/** Dragging a window's edge gives a size for every frame, and the daemon reflows its history for each. */
const SETTLE_MS = 80;

export function sameSize(a: Viewport | undefined, b: Viewport | undefined): boolean {
  return a?.cols === b?.cols && a?.rows === b?.rows;
}

/** Tells the daemon the size wanted here. A desktop sets it; a phone only offers it, for when it types. */
export class SharedSize {
  #wanted: Viewport | undefined;
  #applied = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly entry: () => Entry,
    private readonly stream: TerminalStream,
  ) {}

  get mayResize(): boolean {
    const { host, terminal } = this.entry();
    return host.canControl && terminal.status === "running" && !handheld.matches;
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

  apply(): void {
    if (!this.#wanted) return;
    const { host, terminal } = this.entry();
    this.stream.setViewport(this.#wanted);
    this.#applied = true;
    if (!this.mayResize) return;
    host.client.call("terminal.resize", { terminal: terminal.handle, ...this.#wanted }).catch((error) => {
      if (!host.connected || error.code === "outcome_unknown") this.#applied = false;
      else if (error.code !== "terminal_exited") report(error);
    });
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }
}
