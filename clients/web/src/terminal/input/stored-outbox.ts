import type { Input } from "./input.ts";
import { Kept } from "./kept.ts";
import type { Outbox } from "./outbox.ts";

export const unsent = new Kept<{ name: string; inputs: Input[]; uncertain: boolean }>("unsent");

/** The copy of an outbox that outlasts the page. Other tabs may have input there for the same terminal. */
export class StoredOutbox {
  /** The outbox has, or has had since it was last empty, something that may be a password. */
  secret = false;
  /** Whether closing the page now would lose nothing that is held. */
  complete = true;
  #ours = new Set<Input["clientMutationId"]>();

  constructor(
    private readonly address: string,
    private readonly outbox: Outbox,
    public name: string,
  ) {}

  restore(): void {
    const stored = unsent.get(this.address);
    if (!stored) return;
    this.#ours = new Set(stored.inputs.map((input) => input.clientMutationId));
    this.outbox.restore(stored.inputs, stored.uncertain);
  }

  /** Ordinary typing is not written. Input on its way is, with `leaving`, since the page may not come back. */
  save(leaving: boolean): void {
    const { inputs, held, uncertain } = this.outbox;
    if (!inputs.length) this.secret = false;
    const ours = (held || leaving) && !this.secret ? inputs : [];
    this.complete = !(held && this.secret);
    if (!ours.length && !this.#ours.size) return;
    const stored = unsent.get(this.address)?.inputs ?? [];
    const all = [...stored.filter((input) => !this.#ours.has(input.clientMutationId)), ...ours];
    const value = { name: this.name, inputs: all, uncertain: uncertain || !held };
    if (!unsent.set(this.address, all.length ? value : undefined)) this.complete = false;
    this.#ours = new Set(ours.map((input) => input.clientMutationId));
  }
}
