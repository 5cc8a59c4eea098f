import { answerOf } from "../../state/inbox.ts";
import type { Entry } from "../../state/workspace.ts";
import { copy } from "../../widgets/clipboard.ts";
import { iconButton } from "../../widgets/controls.ts";
import { h, setText } from "../../widgets/dom.ts";

/** An agent's last answer, as its hook gave it, wrapped to a phone's width. It shows between turns. */
export class Answer {
  readonly #text = h("div", {
    className: "text",
    role: "group",
    ariaLabel: "The answer's text",
    tabIndex: 0,
  });
  readonly #details = h("details", { open: true }, h("summary", {}, "Last answer"), this.#text);
  readonly element = h(
    "div",
    { className: "answer", hidden: true },
    this.#details,
    iconButton("copy", "Copy the answer", () => copy(this.#text.textContent ?? "")),
  );
  /** Names the pause between turns that the text was asked for in. */
  #asked: string | undefined;

  update(entry: Entry): void {
    const { host, terminal } = entry;
    const { program } = terminal;
    const pause = program?.state === "done" || program?.state === "idle" ? program.since : undefined;
    if (!pause) this.element.hidden = true;
    if (pause === this.#asked || !host.connected) return;
    this.#asked = pause;
    if (!pause) return;
    void answerOf(entry).then((answer) => {
      // The screen has the answer too. After a drop, ask again.
      if (!host.connected) this.#asked = undefined;
      else if (pause === this.#asked) this.#show(answer ?? "");
    });
  }

  #show(answer: string): void {
    if (answer !== this.#text.textContent) this.#details.open = true;
    setText(this.#text, answer);
    this.element.hidden = !answer;
  }
}
