import { OrcaError, type Program, type TerminalStream } from "orca-daemon-client";
import { type Reply, unframed } from "./choices.ts";
import { answerOf } from "./inbox.ts";
import { Signal } from "./signal.ts";
import type { Entry, Workspace } from "./workspace.ts";

const LAST_LINES = 60;
const REFRESH_MS = 120;
/** How long after the user's own key a redrawn dialog is taken for that key's doing. */
const ECHO_MS = 1500;
const READY_MS = 15_000;

export interface Shown {
  program: Program | null;
  /** Set while the program is blocked. */
  dialogId?: string;
  /** The agent's own last message. Without it there are `lines`: the dialog, or the end of the output. */
  answer?: string;
  lines: string[];
}

/** What one terminal asks or has said, kept up to date, and the ways to reply to it. */
export class Exchange {
  readonly changed = new Signal();
  readonly stream: TerminalStream;
  shown: Shown | undefined;
  /** Why `shown` may be out of date. */
  error: unknown;
  /** The dialog has been replaced. No answer is taken until the user says that they have read the new one. */
  replaced = false;
  /** The user's answer has let the program go on. */
  settled = false;
  #repliedAt = 0;
  /** The latest reply only moved a menu's pointer, or filled in a field. */
  #moved = false;
  /** The user has given an answer since they last began on a question. */
  #answered = false;
  #sending = false;
  #stale = false;
  #refreshing = false;
  readonly #stopUpdates: () => void;

  constructor(
    workspace: Workspace,
    public entry: Entry,
  ) {
    this.#stopUpdates = workspace.onUpdate((updated) => {
      if (updated.address !== entry.address) return;
      this.entry = updated;
      void this.#refresh();
    });
    // A dialog can be redrawn with no change of state, so the output is followed too.
    this.stream = entry.host.client.stream(entry.terminal.handle, { scrollback: 0, window: 32 * 1024 });
    this.#follow().catch(() => this.#refresh());
    void this.#refresh();
    if (entry.terminal.program?.state === "done") void answerOf(entry).then(() => this.#refresh());
  }

  get takesPrompt(): boolean {
    return ["done", "idle", "error"].includes(this.shown?.program?.state ?? "");
  }

  acknowledge(): void {
    this.replaced = this.#answered = false;
    this.changed.raise();
  }

  /** Answer the dialog on show, and no other. Returns the warnings, or nothing if no answer is taken now. */
  async answer(reply: Reply, { moves = false } = {}): Promise<string[] | undefined> {
    const ifDialog = this.shown?.dialogId;
    if (!ifDialog || this.replaced || this.#sending) return undefined;
    const { host, terminal } = this.entry;
    const answeredBefore = this.#answered;
    this.#sending = true;
    this.#repliedAt = Date.now();
    this.#moved = moves;
    this.#answered ||= !this.#moved;
    try {
      return (await host.client.call("terminal.send", { terminal: terminal.handle, ...reply, ifDialog }))
        .warnings;
    } catch (error) {
      this.#repliedAt = 0;
      this.#answered = answeredBefore;
      throw error;
    } finally {
      this.#sending = false;
      void this.#refresh();
    }
  }

  async followUp(text: string, clientMutationId: string): Promise<string[]> {
    const { host, terminal } = this.entry;
    const params = { terminal: terminal.handle, text, clientMutationId, timeoutMs: READY_MS };
    const { submitted, warnings } = await host.client.call("terminal.prompt", params);
    if (submitted) return warnings;
    throw new OrcaError(
      "not_submitted",
      warnings.join(" ") || "The program was not ready, so the prompt was not sent.",
    );
  }

  close(): void {
    this.#stopUpdates();
    this.stream.close();
  }

  async #follow(): Promise<void> {
    for await (const _ of this.stream) void this.#refresh();
  }

  async #refresh(): Promise<void> {
    this.#stale = true;
    if (this.#refreshing) return;
    this.#refreshing = true;
    while (this.#stale) {
      this.#stale = false;
      try {
        this.#adopt(await this.#fetch());
        this.error = undefined;
      } catch (error) {
        this.error = error;
      }
      this.changed.raise();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
    this.#refreshing = false;
  }

  async #fetch(): Promise<Shown> {
    const {
      host,
      terminal: { handle: terminal },
    } = this.entry;
    const found = host.has("terminal.dialog.v1")
      ? await host.client.call("terminal.dialog", { terminal })
      : undefined;
    const program = found?.program ?? null;
    if (found?.dialog) return { program, dialogId: found.dialog.id, lines: unframed(found.dialog.lines) };
    if (found?.answer && program?.state !== "error") return { program, answer: found.answer, lines: [] };
    const { lines } = await host.client.call("terminal.read", { terminal, limit: LAST_LINES });
    return { program, lines: unframed(lines) };
  }

  #adopt(next: Shown): void {
    const before = this.shown;
    this.shown = next;
    if (!before || before.dialogId === next.dialogId) return;
    const sameQuestion =
      before.program?.since === next.program?.since && before.program?.message === next.program?.message;
    // Two dialogs in a row can have the same state and message, so an answer must not change the text.
    const sameText = before.lines.join() === next.lines.join();
    const echo = sameQuestion && (sameText || this.#moved) && Date.now() - this.#repliedAt < ECHO_MS;
    this.replaced = !!next.dialogId && (this.replaced || !echo);
    this.settled = !next.dialogId && this.#answered;
  }
}
