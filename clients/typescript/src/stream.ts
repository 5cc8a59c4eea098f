import { NOTIFY, requireCapabilities } from "./capabilities.js";
import type { Connection, Notification } from "./connection.js";
import { OrcaError } from "./errors.js";
import type { SendParams, SendResult, SubscribeParams, Viewport } from "./generated.js";
import type { Link } from "./link.js";
import { encodeInput } from "./wire.js";

export type StreamOptions = Omit<SubscribeParams, "terminal" | "encoding">;

export type StreamEvent =
  /** Reset your emulator, set its size and write `ansi`. */
  | { type: "reset"; offset: number; epoch: number; cols: number; rows: number; ansi: string }
  | { type: "output"; offset: number; data: Uint8Array }
  | { type: "resized"; offset: number; cols: number; rows: number }
  /** Bytes from `write` were not taken. */
  | { type: "inputRejected"; code: string }
  /** With `restarted`, another program has started, and a stream from this one's offset follows it. */
  | { type: "exited"; exitCode: number | null; signal: string | null; restarted?: boolean }
  | { type: "ended"; reason: string };

const EVENT_TYPES = new Set(["reset", "output", "resized", "inputRejected", "exited", "ended"]);
const DEFAULT_WINDOW = 1024 * 1024;
const LOOK_MS = 60_000;

interface Subscription {
  connection: Connection;
  id: number;
  epoch: number;
  acked: number;
}

/**
 * One terminal's events in order, across reconnections. Read it with `for await`: output is acknowledged
 * when the loop asks for more, so the window bounds what waits here for a slow reader.
 */
export class TerminalStream implements AsyncIterable<StreamEvent> {
  readonly #link: Link;
  readonly #params: SubscribeParams & { window: number };
  readonly #stopFollowing: () => void;
  #subscription: Subscription | undefined;
  /** Counts subscribe calls, so that a late answer to an earlier one is known. */
  #attempt = 0;
  #queue: StreamEvent[] = [];
  #over = false;
  #lookingUntil = 0;
  #failure: unknown;
  #wake: (() => void) | undefined;

  constructor(link: Link, terminal: string, options: StreamOptions) {
    this.#link = link;
    this.#params = { ...options, terminal, encoding: "binary", window: options.window ?? DEFAULT_WINDOW };
    this.#stopFollowing = link.onState(() => this.#follow());
    this.#follow();
  }

  /** The offset after the last byte handed out. With `epoch`, it lets a later stream carry on. */
  get offset(): number | undefined {
    return this.#params.offset ?? undefined;
  }

  get epoch(): number | undefined {
    return this.#params.epoch ?? undefined;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<StreamEvent> {
    try {
      while (this.#queue.length || !this.#over) {
        const event = this.#take();
        if (event) {
          yield event;
          this.#acknowledge();
        } else {
          await new Promise<void>((resolve) => {
            this.#wake = resolve;
          });
        }
      }
      if (this.#failure) throw this.#failure;
    } finally {
      this.close();
    }
  }

  /** `terminal.send` as this subscriber, so that its viewport applies. It is never retried. */
  async send(input: Omit<SendParams, "terminal" | "subscription">): Promise<SendResult> {
    // Nothing is awaited while connected, so that a `write` made after this cannot overtake it.
    const connection = this.#link.connection ?? (await this.#link.ready());
    requireCapabilities(connection.capabilities, "terminal.send", input);
    const subscription = this.#subscription?.connection === connection ? this.#subscription.id : undefined;
    return connection.call("terminal.send", { ...input, terminal: this.#params.terminal, subscription });
  }

  /** Type raw bytes. Nothing confirms them, so prefer `send` for text. Throws while not subscribed. */
  write(data: Uint8Array): void {
    if (!this.#subscription) throw new OrcaError("runtime_unavailable", "The stream is not connected.");
    this.#subscription.connection.send(encodeInput(this.#subscription.id, data));
  }

  /** Set the size that the terminal takes while this subscriber types. With none, it gives the size back. */
  setViewport(viewport: Viewport | undefined): void {
    const before = this.#params.viewport;
    this.#params.viewport = viewport;
    const current = this.#subscription;
    if (viewport) current?.connection.notify("terminal.viewport", { subscription: current.id, ...viewport });
    // Only the end of a subscription gives the size back.
    else if (before && !this.#over) this.#follow();
  }

  /**
   * Say whether a person sees this terminal, which holds its notifications back. True lasts a minute, so
   * repeat it while they are active.
   */
  look(looking: boolean): void {
    this.#lookingUntil = looking ? Date.now() + LOOK_MS : 0;
    const current = this.#subscription;
    if (current?.connection.capabilities.includes(NOTIFY)) {
      current.connection.notify("terminal.look", { subscription: current.id, looking });
    }
  }

  /** Drop the output that has not been read, and carry on from the present screen with a reset. */
  skipAhead(): void {
    if (this.#over) return;
    this.#params.offset = undefined;
    this.#follow();
  }

  close(): void {
    this.#queue = [];
    this.#unsubscribe();
    this.#finish();
  }

  /** Start over on the present connection, from what the reader has been handed. */
  #follow(): void {
    const { state, connection } = this.#link;
    if (state.name === "closed") {
      this.#finish(state.error.code === "unauthorized" ? state.error : undefined);
      return;
    }
    this.#unsubscribe();
    if (!connection) return;
    this.#queue = [];
    const attempt = this.#attempt;
    const { viewport } = this.#params;
    connection
      .call("terminal.subscribe", this.#params, ({ subscription: id, epoch, offset }) => {
        if (attempt !== this.#attempt) return connection.notify("terminal.unsubscribe", { subscription: id });
        this.#subscription = { connection, id, epoch, acked: offset };
        connection.routes.set(id, (notification) => this.#receive(notification));
        const wanted = this.#params.viewport;
        if (wanted && wanted !== viewport) this.setViewport(wanted);
        if (Date.now() < this.#lookingUntil) this.look(true);
      })
      .catch((error) => {
        if (attempt === this.#attempt && connection.open) this.#finish(error);
      });
  }

  #unsubscribe(): void {
    const current = this.#subscription;
    if (current) current.connection.notify("terminal.unsubscribe", { subscription: current.id });
    this.#forgetSubscription();
  }

  #forgetSubscription(): void {
    this.#subscription?.connection.routes.delete(this.#subscription.id);
    this.#subscription = undefined;
    this.#attempt++;
  }

  #finish(failure?: unknown): void {
    this.#over = true;
    this.#failure ??= failure;
    this.#forgetSubscription();
    this.#stopFollowing();
    this.#wake?.();
  }

  #receive({ method, params }: Notification): void {
    const type = method.slice("terminal.".length);
    if (!EVENT_TYPES.has(type)) return;
    const { subscription: _, ...fields } = params as { subscription: number };
    // Resets ignore the window, but each makes the screen events before it needless.
    if (type === "reset") this.#queue = this.#queue.filter((event) => event.type === "inputRejected");
    this.#queue.push({ type, ...fields } as StreamEvent);
    if (type === "exited" || type === "ended") this.#finish();
    this.#wake?.();
  }

  /** The next event. Neighbouring output is joined, so that a reader who is behind pays once per turn. */
  #take(): StreamEvent | undefined {
    const pieces: Uint8Array[] = [];
    for (const event of this.#queue) {
      if (event.type !== "output") break;
      pieces.push(event.data);
    }
    const [event] = this.#queue.splice(0, Math.max(1, pieces.length));
    if (event?.type === "output") {
      event.data = join(pieces);
      this.#params.offset = event.offset + event.data.length;
    } else if (event?.type === "reset") {
      this.#params.offset = event.offset;
      this.#params.epoch = event.epoch;
      // A reset opens the window, and in a new epoch its offset may be below the last one acknowledged.
      if (this.#subscription) this.#subscription.acked = event.offset;
    } else if (event?.type === "resized") {
      this.#params.epoch ??= this.#subscription?.epoch;
    }
    return event;
  }

  #acknowledge(): void {
    const current = this.#subscription;
    const { offset, window } = this.#params;
    if (!current || offset == null || offset - current.acked < window / 4) return;
    current.acked = offset;
    current.connection.notify("terminal.ack", { subscription: current.id, offset });
  }
}

function join(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let end = 0;
  for (const piece of pieces) {
    whole.set(piece, end);
    end += piece.length;
  }
  return whole;
}
