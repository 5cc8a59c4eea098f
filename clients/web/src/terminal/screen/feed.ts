import type { Terminal } from "@xterm/xterm";
import type { StreamEvent, TerminalStream, Viewport } from "orca-daemon-client";
import type { Entry } from "../../state/workspace.ts";
import { messageOf } from "../../widgets/problem.ts";
import { toast } from "../../widgets/toast.ts";
import type { Input } from "../input/input.ts";
import { isChoice } from "../phone/submission.ts";
import { type Place, placeOf, returnTo } from "./place.ts";
import { parkCursor, play } from "./playback.ts";
import { sameSize } from "./shared-size.ts";

/** Small, because whatever is in flight has to be parsed before the answer to a Ctrl-C can show. */
const WINDOW_BYTES = 32 * 1024;
/** Output that keeps coming after the program fell quiet is a backlog, and the user wants the present. */
const MOST_STALE_BYTES = 256 * 1024;
/** Past this, a snapshot is quicker to draw than the backlog. */
const MOST_LAG_BYTES = 64 * 1024;

/** Where each terminal was scrolled to when its pane went, by address. */
const placesLeft = new Map<string, Place>();

/** Keeps an emulator showing its terminal, through resizes, resets and restarts, at the same place. */
export class Feed {
  /** Why the output has stopped, if the terminal has not ended. */
  failure = "";
  #onDrawn!: () => void;
  /** Resolves once the emulator has the terminal's screen. */
  readonly drawn = new Promise<void>((resolve) => {
    this.#onDrawn = resolve;
  });
  #stream: TerminalStream | undefined;
  #restartedAt: string | null | undefined;
  /** The place to return to once the emulator has been filled. */
  #place: Place | undefined;
  #closed = false;
  /** The program has ended, and all of its output has been drawn. */
  #over = false;
  #rewrapped = false;

  constructor(
    private readonly entry: () => Entry,
    private readonly emulator: Terminal,
    private readonly onEnd: () => void,
  ) {
    this.#place = placesLeft.get(entry().address);
  }

  /**
   * It starts at its first use, so that a pane can resize the terminal first and get a screen of the right size.
   * A stream ends with its program, so this is a new one after a restart.
   */
  get stream(): TerminalStream {
    this.#stream ??= this.#subscribe();
    return this.#stream;
  }

  /** Start on the new program's output if the terminal has been restarted, and say whether it has. */
  followRestart(): boolean {
    const { stream } = this;
    if (this.entry().terminal.restartedAt === this.#restartedAt) return false;
    stream.close();
    this.#stream = this.#subscribe();
    return true;
  }

  async send(input: Input): Promise<void> {
    const { stream } = this;
    const { offset, warnings } = await stream.send(input);
    if (!isChoice(input)) for (const warning of warnings) toast(warning);
    // Someone who types wants the present, and a flood can leave megabytes between it and the screen.
    if (offset - (stream.offset ?? offset) > MOST_LAG_BYTES) stream.skipAhead();
  }

  /**
   * The daemon does not resize an ended terminal. So one that is `cramped` is wrapped anew here, and from then
   * on follows its pane. The last screen of a full-screen program cannot be wrapped.
   */
  async rewrap({ cols, rows }: Viewport, cramped: boolean): Promise<void> {
    if (!this.#over || this.emulator.buffer.active.type !== "normal") return;
    this.#rewrapped ||= cramped;
    if (!this.#rewrapped || sameSize(this.emulator, { cols, rows })) return;
    const { stream } = this;
    await parkCursor(this.emulator);
    if (!this.#closed && stream === this.stream) await this.#play({ type: "resized", cols, rows, offset: 0 });
  }

  close(): void {
    this.#closed = true;
    this.#stream?.close();
    const place = this.#place ?? placeOf(this.emulator);
    if (place) placesLeft.set(this.entry().address, place);
    else placesLeft.delete(this.entry().address);
  }

  #subscribe(): TerminalStream {
    const { host, terminal } = this.entry();
    const stream = host.client.stream(terminal.handle, { window: WINDOW_BYTES });
    this.#restartedAt = terminal.restartedAt;
    this.failure = "";
    this.#over = this.#rewrapped = false;
    this.#read(stream).catch((error) => this.#fail(messageOf(error)));
    return stream;
  }

  async #read(stream: TerminalStream): Promise<void> {
    let stale = 0;
    for await (const event of stream) {
      await this.#play(event);
      const { activity, status } = this.entry().terminal;
      const quiet = activity === "idle" || status !== "running";
      stale = quiet && event.type === "output" ? stale + event.data.length : 0;
      if (stale > MOST_STALE_BYTES) stream.skipAhead();
      if (stream === this.stream && !this.#closed) this.#tell(event);
    }
  }

  #tell(event: StreamEvent): void {
    if (event.type === "inputRejected") toast(`The terminal did not take your input (${event.code}).`);
    if (event.type === "ended") this.#fail(`The output stopped (${event.reason}). Reload to carry on.`);
    if (event.type === "exited" && !event.restarted) {
      this.#over = true;
      this.onEnd();
    }
  }

  async #play(event: StreamEvent): Promise<void> {
    if (event.type !== "reset" && event.type !== "resized") return play(this.emulator, event);
    this.#place ??= placeOf(this.emulator);
    await play(this.emulator, event);
    if (this.#closed) return;
    if (this.#place) returnTo(this.emulator, this.#place);
    this.#place = undefined;
    this.#onDrawn();
  }

  #fail(reason: string): void {
    this.failure = reason;
    if (!this.#closed) this.onEnd();
  }
}
