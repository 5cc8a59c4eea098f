import { copy } from "../../widgets/clipboard.ts";
import { button } from "../../widgets/controls.ts";
import { h, setText } from "../../widgets/dom.ts";
import { lengthOf, textOf } from "./input.ts";
import type { Outbox } from "./outbox.ts";

/** Asks what to do with a held outbox. The input is counted rather than shown, as it may be a password. */
export class HeldNotice {
  readonly element: HTMLElement;
  readonly #text = h("span");
  #focusedBefore: EventTarget | null = null;

  constructor(
    private readonly outbox: Outbox,
    release: () => void,
  ) {
    const choice = (label: string, action: () => void) =>
      button(label, () => {
        const hadFocus = this.element.contains(document.activeElement);
        action();
        if (hadFocus && this.#focusedBefore instanceof HTMLElement) this.#focusedBefore.focus();
      });
    this.element = h(
      "div",
      // A click leaves the focus in the terminal, and a phone's keyboard open.
      { className: "notice failure", role: "alert", onmousedown: (event) => event.preventDefault() },
      this.#text,
      choice("Send now", release),
      button("Copy", () => copy(outbox.inputs.map(textOf).join(""))),
      choice("Discard", () => outbox.discard()),
    );
    this.element.addEventListener("focusin", ({ relatedTarget }) => {
      if (!this.element.contains(relatedTarget as Node | null)) this.#focusedBefore = relatedTarget;
    });
  }

  update(name: string): void {
    const { inputs, uncertain, refusal } = this.outbox;
    const count = inputs.reduce((sum, input) => sum + lengthOf(input), 0);
    const amount = count === 1 ? "1 character" : `${count.toLocaleString()} characters`;
    const outcome = uncertain ? "may not have been delivered" : "was not delivered";
    const sentences = [
      `Your input to “${name}” ${outcome} (${amount}).`,
      refusal,
      "More typing waits behind it.",
    ];
    setText(this.#text, sentences.filter(Boolean).join(" "));
  }
}
