import type { Entry } from "../../state/workspace.ts";
import { iconButton } from "../../widgets/controls.ts";
import { h } from "../../widgets/dom.ts";
import { report } from "../../widgets/toast.ts";
import { asksForPassword } from "../input/input.ts";
import { drafts } from "../input/kept.ts";
import type { Keyboard } from "../input/keyboard.ts";
import { submissionOf } from "./submission.ts";

const MOST_ROWS = 5;

/** A box to write a prompt in, with the phone's own corrections and dictation, and then submit it whole. */
export class Composer {
  readonly element: HTMLElement;
  readonly #box = h("textarea", { rows: 1, ariaLabel: "Prompt", autocapitalize: "off" });
  #submitting = false;

  constructor(
    private readonly entry: () => Entry,
    private readonly keyboard: Keyboard,
  ) {
    const box = this.#box;
    box.value = drafts.get(entry().address) ?? "";
    this.#grow();
    box.onfocus = () => {
      keyboard.control = false;
    };
    box.onbeforeinput = (event) => {
      if (keyboard.control && event.cancelable && event.data?.length === 1) {
        event.preventDefault();
        keyboard.type(event.data);
      }
      keyboard.control = false;
    };
    box.oninput = () => this.#keep();
    box.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void this.#submit();
    };
    const send = iconButton("submit", "Send", () => this.#submit());
    send.className = "primary";
    send.onmousedown = (event) => event.preventDefault();
    this.element = h("div", { className: "composer" }, box, send);
  }

  update(): void {
    const { terminal } = this.entry();
    const secret = asksForPassword(terminal);
    const blocked = terminal.program?.state === "blocked";
    this.#box.placeholder = blocked ? "Answer the question" : "Write a prompt or command";
    this.#box.classList.toggle("secret", secret);
    this.#box.spellcheck = !secret;
  }

  /** An empty box sends nothing, so that a second tap cannot press Enter in whatever comes next. */
  async #submit(): Promise<void> {
    const text = this.#box.value;
    if (this.#submitting || !text.trim()) return;
    this.#submitting = true;
    try {
      this.keyboard.send(await submissionOf(this.entry(), text));
      // The user may have written on meanwhile.
      if (this.#box.value.startsWith(text)) this.#box.value = this.#box.value.slice(text.length);
      this.#keep();
    } catch (error) {
      report(error);
    }
    this.#submitting = false;
  }

  #keep(): void {
    const { address, terminal } = this.entry();
    drafts.set(address, (!asksForPassword(terminal) && this.#box.value) || undefined);
    this.#grow();
  }

  /** For a browser without `field-sizing`. */
  #grow(): void {
    this.#box.rows = Math.min(MOST_ROWS, this.#box.value.split("\n").length);
  }
}
