import type { Terminal, TerminalStream } from "orca-daemon-client";
import type { Entry } from "../state/workspace.ts";
import { presence } from "./presence.ts";

const REPEAT_MS = 5000;

/** What `terminal.seen` would clear. A dialog is not among it: that stays until it is answered. */
function hasNews({ activity, program, notification, failed }: Terminal): boolean {
  return !!(notification || failed) || (activity === "attention" && program?.state !== "blocked");
}

/**
 * Tells the daemon when a person sees a pane. Looking at it holds its notifications back. Its news counts as
 * seen only if it is also the pane that they attend to, so that one of several does not finish unnoticed.
 */
export class Watching {
  #told: { stream: TerminalStream; at: number } | undefined;
  #cleared: Terminal | undefined;

  constructor(
    private readonly pane: HTMLElement,
    private readonly entry: () => Entry,
    private readonly stream: () => TerminalStream,
    signal: AbortSignal,
  ) {
    signal.addEventListener(
      "abort",
      presence.changed.follow(() => this.update(true)),
    );
    pane.addEventListener("focusin", () => this.update());
  }

  /** Only a sign of life `renews` the look, or a busy terminal would keep it up with nobody there. */
  update(renews = false): void {
    const stream = this.stream();
    if (!presence.here || !this.pane.offsetParent) {
      if (this.#told) stream.look(false);
      this.#told = undefined;
      return;
    }
    if (this.#told?.stream !== stream || (renews && Date.now() - this.#told.at > REPEAT_MS)) {
      this.#told = { stream, at: Date.now() };
      stream.look(true);
    }
    const { host, terminal } = this.entry();
    if (terminal === this.#cleared || !hasNews(terminal) || !host.canControl || !this.#attended) return;
    this.#cleared = terminal;
    // If it fails, the terminal keeps its mark, which is the safe side.
    host.client.call("terminal.seen", { terminal: terminal.handle }).catch(() => {});
  }

  get #attended(): boolean {
    if (this.pane.contains(document.activeElement)) return true;
    const shown = [...document.querySelectorAll<HTMLElement>(".pane")].filter((pane) => pane.offsetParent);
    return shown.length === 1 && !document.querySelector("dialog[open]");
  }
}
