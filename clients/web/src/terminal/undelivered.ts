import { nameOf } from "../state/labels.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { h } from "../widgets/dom.ts";
import { HeldNotice } from "./input/held-notice.ts";
import { asksForPassword, type Input } from "./input/input.ts";
import { drafts } from "./input/kept.ts";
import { Outbox, type Send } from "./input/outbox.ts";
import { StoredOutbox, unsent } from "./input/stored-outbox.ts";

const SEND_ONCE = "terminal.send-once.v1";

/** A host that predates ids refuses a send that has one. */
function fitFor({ host }: Entry, input: Input): Input {
  return host.has(SEND_ONCE) ? input : { ...input, clientMutationId: undefined };
}

/** Every terminal's outbox, and a notice for each one that is held. It outlives the panes. */
export class Undelivered {
  readonly element = h("div");
  readonly #terminals = new Map<string, { outbox: Outbox; stored: StoredOutbox }>();

  constructor(private readonly workspace: Workspace) {
    for (const address of unsent.addresses)
      this.#of(address, unsent.get(address)?.name ?? "").stored.restore();
    const saveAll = () => {
      for (const { stored } of this.#terminals.values()) stored.save(true);
    };
    addEventListener("pagehide", saveAll);
    document.addEventListener("visibilitychange", () => document.hidden && saveAll());
    addEventListener("beforeunload", (event) => {
      if ([...this.#terminals.values()].some(({ stored }) => !stored.complete)) event.preventDefault();
    });
    workspace.local.client.onState(({ name }) => name === "closed" && this.#forget());
  }

  /** Type into a terminal with `send`, after everything that was typed into it before. */
  type(entry: Entry, input: Input, send: Send): void {
    const { outbox, stored } = this.#of(entry.address, nameOf(entry.terminal));
    stored.secret ||= asksForPassword(entry.terminal);
    const add = () => outbox.add(input, (part) => send(fitFor(entry, part)));
    // Stopping a program cannot wait for a choice about other input.
    if (input.interrupt && outbox.held) send(input).catch(add);
    else add();
  }

  #of(address: string, name: string) {
    const terminal = this.#terminals.get(address) ?? this.#create(address);
    this.#terminals.set(address, terminal);
    terminal.stored.name = name;
    return terminal;
  }

  #create(address: string) {
    const outbox = new Outbox(() => {
      stored.save(document.hidden);
      if (!outbox.held) return notice.element.remove();
      notice.update(stored.name);
      if (!notice.element.parentNode) this.element.append(notice.element);
    });
    const stored = new StoredOutbox(address, outbox, "");
    const notice = new HeldNotice(outbox, () => outbox.release((input) => this.#send(address, input)));
    return { outbox, stored };
  }

  async #send(address: string, input: Input): Promise<unknown> {
    const entry = this.workspace.find(address);
    if (!entry) throw new Error("The terminal is closed or out of reach.");
    return entry.host.client.call("terminal.send", {
      terminal: entry.terminal.handle,
      ...fitFor(entry, input),
    });
  }

  /** A revoked device keeps nothing that was typed on it. */
  #forget(): void {
    for (const { outbox } of this.#terminals.values()) outbox.discard();
    unsent.clear();
    drafts.clear();
  }
}
