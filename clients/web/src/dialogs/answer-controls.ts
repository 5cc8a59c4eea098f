import { type Choice, choicesIn, type Reply, showsMenu } from "../state/choices.ts";
import type { Exchange } from "../state/exchange.ts";
import { button, iconButton, literal } from "../widgets/controls.ts";
import { fill, h, setText } from "../widgets/dom.ts";
import { showProblem } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";

/** The ways to answer a program that is blocked: its own choices, a few keys, and a line of text. */
export class AnswerControls {
  readonly element: HTMLElement;
  readonly #replaced: HTMLElement;
  readonly #controls: HTMLFieldSetElement;
  readonly #buttons = h("div", { className: "choices" });
  readonly #box = literal(h("input", { ariaLabel: "Answer", placeholder: "Type an answer", required: true }));
  readonly #submit = h("button", { className: "primary" });
  readonly #line = h("form", { className: "inline" }, this.#box, this.#submit);
  #choices: Choice[] = [];

  constructor(
    private readonly exchange: Exchange,
    private readonly problem: HTMLElement,
  ) {
    const press = (key: string) => () => void this.#send({ keys: [key] }, key === "Up" || key === "Down");
    const keys = h(
      "div",
      { className: "dialog-keys", role: "group", ariaLabel: "Press a key" },
      iconButton("up", "Up", press("Up")),
      iconButton("down", "Down", press("Down")),
      button("Enter", press("Enter")),
      button("Esc", press("Escape")),
    );
    this.#line.onsubmit = async (event) => {
      event.preventDefault();
      if (await this.#send({ text: this.#box.value, enter: !this.#inMenu }, this.#inMenu))
        this.#box.value = "";
    };
    const read = button("I have read it", () => {
      fill(problem);
      exchange.acknowledge();
      this.#focusScreen();
    });
    const warning = h("span", {}, "The question has changed. Read it again before you answer.");
    this.#replaced = h("div", { className: "notice warning", role: "alert" }, warning, read);
    this.#controls = h("fieldset", { ariaLabel: "Answers" }, this.#buttons, this.#line, keys);
    this.element = h("div", {}, this.#replaced, this.#controls);
  }

  /** A menu may ignore the text, so there the user presses Enter once they have seen it arrive. */
  get #inMenu(): boolean {
    const { shown } = this.exchange;
    return shown?.program?.source !== "tty" && showsMenu(shown?.lines ?? []);
  }

  update(): void {
    const { shown, replaced, entry } = this.exchange;
    const reason = shown?.program?.reason ?? null;
    const choices = shown?.dialogId ? choicesIn(shown.lines, reason) : [];
    const differ = JSON.stringify(choices) !== JSON.stringify(this.#choices);
    const going = [(replaced || !shown?.dialogId) && this.#controls, differ && this.#buttons];
    if (going.some((part) => part instanceof Node && part.contains(document.activeElement)))
      this.#focusScreen();
    this.element.hidden = !shown?.dialogId || !entry.host.canControl;
    this.#replaced.hidden = !replaced;
    this.#controls.disabled = replaced;
    // A permission dialog drops text, and would take the Enter after it for a yes.
    this.#line.hidden = reason === "permission";
    setText(this.#submit, this.#inMenu ? "Type" : "Send");
    const type = reason === "auth" ? "password" : "text";
    if (this.#box.type !== type && shown?.dialogId) Object.assign(this.#box, { type, value: "" });
    if (!differ) return;
    this.#choices = choices;
    const choiceButton = ({ key, label, reply }: Choice) =>
      h(
        "button",
        { type: "button", onclick: () => this.#send(reply) },
        h("kbd", { ariaHidden: "true" }, key),
        label,
      );
    fill(this.#buttons, ...choices.map(choiceButton));
  }

  /** A choice's own key picks it. A key that is held down must not answer one dialog after another. */
  onKey(event: KeyboardEvent): void {
    if (this.element.hidden || (event.target as Element).matches("input, textarea")) return;
    if (event.repeat && ["Enter", " "].includes(event.key)) event.preventDefault();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const choice = this.#choices.find(({ key }) => key === event.key);
    if (choice) void this.#send(choice.reply);
  }

  #focusScreen(): void {
    this.element.closest("dialog")?.querySelector("pre")?.focus();
  }

  async #send(reply: Reply, moves = false): Promise<boolean> {
    try {
      const warnings = await this.exchange.answer(reply, { moves });
      if (warnings) fill(this.problem);
      warnings?.forEach(toast);
      return !!warnings;
    } catch (error) {
      showProblem(this.problem, error);
      return false;
    }
  }
}
