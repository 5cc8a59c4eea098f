import { OrcaError, type SendParams } from "orca-daemon-client";
import { nameOf } from "../state/labels.ts";
import type { Entry } from "../state/workspace.ts";
import { copy } from "../widgets/clipboard.ts";
import { button } from "../widgets/controls.ts";
import { h } from "../widgets/dom.ts";
import { messageOf } from "../widgets/problem.ts";

export type Input = Pick<SendParams, "text" | "paste" | "keys" | "enter" | "interrupt">;

interface Held {
  inputs: Input[];
  characters: number;
  /** Some of it left before the connection dropped. */
  uncertain: boolean;
  text: HTMLElement;
  discard(): void;
}

/**
 * Input that did not reach its terminal, kept until the user decides. It is never sent again by itself, as the
 * program may have moved on. It is counted rather than shown, as it may be a password.
 */
export class Undelivered {
  readonly element = h("div");
  readonly #held = new Map<string, Held>();

  constructor() {
    addEventListener("beforeunload", (event) => {
      if (this.#held.size && this.element.isConnected) event.preventDefault();
    });
  }

  hold(entry: Entry, input: Input, error: unknown, wasUncertain = false): void {
    const held = this.#held.get(entry.address) ?? this.#start(entry);
    const code = error instanceof OrcaError ? error.code : undefined;
    held.inputs.push(input);
    held.uncertain ||= wasUncertain || code === "outcome_unknown";
    held.characters += input.interrupt ? 1 : (input.keys?.length ?? textOf(input).length);
    const count = held.characters;
    const amount = count === 1 ? "1 character" : `${count.toLocaleString()} characters`;
    const outcome = held.uncertain ? "may not have been delivered" : "was not delivered";
    const offline = code === "outcome_unknown" || code === "runtime_unavailable";
    const reason = offline ? "" : ` ${messageOf(error)}`;
    held.text.textContent = `Your input to “${nameOf(entry.terminal)}” ${outcome} (${amount}).${reason}`;
  }

  #start(entry: Entry): Held {
    const discard = () => {
      this.#held.delete(entry.address);
      notice.remove();
      document.querySelector<HTMLElement>(":root:not(.handheld) .xterm-helper-textarea")?.focus();
    };
    const held: Held = { inputs: [], characters: 0, uncertain: false, text: h("span"), discard };
    const notice = h(
      "div",
      { className: "notice failure", role: "alert" },
      held.text,
      button("Send now", () => this.#resend(entry, held)),
      button("Copy", () => copy(held.inputs.map(textOf).join("").replaceAll("\r", "\n"))),
      button("Discard", discard),
    );
    this.#held.set(entry.address, held);
    this.element.append(notice);
    return held;
  }

  #resend(entry: Entry, held: Held): void {
    held.discard();
    for (const input of held.inputs) {
      entry.host.client
        .call("terminal.send", { terminal: entry.terminal.handle, ...input })
        .catch((error) => this.hold(entry, input, error, held.uncertain));
    }
  }
}

function textOf({ text, paste, enter }: Input): string {
  return (text ?? "") + (paste ?? "") + (enter ? "\r" : "");
}
