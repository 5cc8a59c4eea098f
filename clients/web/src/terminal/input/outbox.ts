import { OrcaError } from "orca-daemon-client";
import { randomId } from "../../state/random-id.ts";
import { messageOf } from "../../widgets/problem.ts";
import { type Input, partsOf } from "./input.ts";

export type Send = (input: Input) => Promise<unknown>;

/** The daemon remembers the ids of 256 sends, so it knows every one of these if they come again. */
const MOST_ON_THEIR_WAY = 64;

/**
 * One terminal's input, from the key press until the daemon confirms it. It arrives in order and once:
 *
 * - When a send fails, the outbox is held. Nothing more leaves, and later input waits behind it.
 * - Only the user releases it, because the program may have moved on.
 * - Each input has an id, so the daemon ignores one that had arrived after all.
 */
export class Outbox {
  /** Oldest first. */
  inputs: Input[] = [];
  held = false;
  /** Why the daemon refused, if that is why it is held. */
  refusal = "";
  /** Some of it left before the connection dropped. */
  uncertain = false;
  readonly #onTheirWay = new Set<Input>();
  #send: Send | undefined;

  constructor(private readonly onChange: () => void) {}

  add(input: Input, send: Send): void {
    this.#send = send;
    for (const part of partsOf(input)) this.inputs.push({ ...part, clientMutationId: randomId() });
    this.#advance();
  }

  /** Take over what an earlier page could not deliver. */
  restore(inputs: Input[], uncertain: boolean): void {
    Object.assign(this, { inputs, uncertain, held: true });
    this.#advance();
  }

  release(send: Send): void {
    this.#send = send;
    this.held = false;
    this.#advance();
  }

  discard(): void {
    this.inputs = [];
    this.#onTheirWay.clear();
    this.#advance();
  }

  #advance(): void {
    if (!this.inputs.length) this.held = this.uncertain = false;
    for (const input of this.inputs) {
      if (this.#onTheirWay.has(input)) continue;
      if (!this.#mayLeave()) break;
      this.#onTheirWay.add(input);
      this.#send?.(input).then(
        () => this.#onConfirmed(input),
        (error) => this.#onFailed(input, error),
      );
    }
    this.onChange();
  }

  /** Keys do not wait for each other. They do wait for what the daemon may refuse, or they would leave a hole. */
  #mayLeave(): boolean {
    const mayBeRefused = [...this.#onTheirWay].some(({ paste, ifDialog }) => paste || ifDialog);
    return !this.held && !mayBeRefused && this.#onTheirWay.size < MOST_ON_THEIR_WAY;
  }

  #onConfirmed(input: Input): void {
    this.#onTheirWay.delete(input);
    this.inputs = this.inputs.filter((other) => other !== input);
    this.#advance();
  }

  #onFailed(input: Input, error: unknown): void {
    if (!this.#onTheirWay.delete(input)) return;
    const code = error instanceof OrcaError ? error.code : undefined;
    this.held = true;
    this.uncertain ||= code === "outcome_unknown";
    this.refusal = code === "outcome_unknown" || code === "runtime_unavailable" ? "" : messageOf(error);
    this.#advance();
  }
}
