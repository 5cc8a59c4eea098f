import type { Command, Match } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import { preferencesChanged } from "../state/preferences.ts";
import type { Entry } from "../state/workspace.ts";
import { copy } from "../widgets/clipboard.ts";
import { h } from "../widgets/dom.ts";
import { report } from "../widgets/toast.ts";
import { CommandHistory } from "./history/command-history.ts";
import { CommandList, nameOfCommand } from "./history/command-list.ts";
import { showAround, showExcerpt } from "./history/excerpt.ts";
import { Reader } from "./history/reader.ts";
import { findCommand, revealMatch } from "./history/reveal.ts";
import { SearchBar } from "./history/search.ts";
import { followLinks } from "./input/links.ts";
import { applyPreferences, createEmulator } from "./screen/emulator.ts";
import { Stage } from "./stage.ts";

/** A terminal's text and the ways to move about in it: the screen, the plain text, search and commands. */
export class View {
  readonly element: HTMLElement;
  readonly emulator;
  readonly stage: Stage;
  readonly #reader: Reader;
  readonly #search: SearchBar;
  readonly #history: CommandHistory;
  readonly #commands: CommandList;

  constructor(
    private readonly entry: () => Entry,
    /** Called when the room, or what is shown in it, has changed. */
    private readonly onChange: () => void,
    private readonly signal: AbortSignal,
  ) {
    const { cols, rows } = entry().terminal;
    this.emulator = createEmulator(cols, rows);
    this.stage = new Stage(this.emulator, onChange);
    this.#reader = new Reader(this.emulator, signal);
    this.#search = new SearchBar(this.emulator, this.stage.panning, () => this.focus());
    this.#history = new CommandHistory(entry);
    const goTo = (command?: Command) => this.#goTo(command).catch(report);
    this.#commands = new CommandList(this.#history, goTo, () => this.focus());
    this.#reader.element.onkeydown = ({ key }) => key !== "Escape" || this.toggleText();
    const hint = h(
      "p",
      { className: "focus-hint", ariaHidden: "true" },
      "Enter goes into the terminal. Tab moves on.",
    );
    const screen = h("div", { className: "screen" }, this.stage.element, hint, this.#reader.element);
    this.element = h("div", { className: "view" }, this.#search.element, screen, this.#commands.element);
  }

  /** Call once the element is in the page. */
  open(): void {
    this.stage.open();
    followLinks(this.emulator);
    const stopFollowing = preferencesChanged.follow(() => {
      applyPreferences(this.emulator);
      this.stage.layOut();
      this.#search.refresh();
    });
    this.signal.addEventListener("abort", stopFollowing);
  }

  get showsText(): boolean {
    return this.#reader.shown;
  }

  update(): void {
    void this.#commands.update();
  }

  /** On a phone this would raise the keyboard over what the user came to read, so there it takes a tap. */
  focus(): void {
    if (this.showsText) this.#reader.element.focus({ preventScroll: true });
    else if (!handheld.matches) this.emulator.focus();
  }

  toggleText(): void {
    this.#showText(!this.showsText);
    this.focus();
  }

  search(): void {
    this.#showText(false);
    this.#search.open();
  }

  listCommands(): void {
    void this.#commands.open();
  }

  stepCommand(direction: 1 | -1): void {
    void this.#commands.step(direction);
  }

  copySelection(): void {
    const text = this.showsText ? String(getSelection()) : this.emulator.getSelection();
    if (text) void copy(text);
  }

  async reveal(match: Match): Promise<void> {
    this.#showText(false);
    if (!revealMatch(this.emulator, this.stage.panning, match)) await showAround(this.entry(), match);
  }

  /** Someone who types wants to see the effect. */
  toPresent(): void {
    this.#commands.close();
    this.stage.panning.toCursor();
    this.#reader.toEnd();
  }

  dispose(): void {
    this.stage.dispose();
    this.emulator.dispose();
  }

  #showText(shown: boolean): void {
    if (shown === this.showsText) return;
    this.#reader.shown = this.stage.element.inert = shown;
    this.onChange();
  }

  async #goTo(command: Command | undefined): Promise<void> {
    this.#showText(false);
    this.emulator.clearSelection();
    if (!command) return this.stage.panning.toCursor();
    const match = await findCommand(this.entry(), command);
    if (this.signal.aborted || this.#history.current !== command.id) return;
    if (
      match &&
      revealMatch(this.emulator, this.stage.panning, match, (match.cursor ?? 0) - command.promptLine)
    )
      return;
    const { text, whole } = await this.#history.outputOf(command);
    showExcerpt(nameOfCommand(command), text, whole ? "" : "\n\nPart of this output is no longer kept.");
  }
}
