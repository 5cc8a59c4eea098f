import type { Terminal } from "@xterm/xterm";
import { colour } from "../../app/theme.ts";
import { button, iconButton, literal } from "../../widgets/controls.ts";
import { h, setText } from "../../widgets/dom.ts";
import type { Panning } from "../screen/panning.ts";
import { Finder } from "./finder.ts";

/** Finds text in the screen and scrollback, newest first. */
export class SearchBar {
  readonly element: HTMLElement;
  readonly #finder: Finder;
  readonly #text = literal(h("input", { placeholder: "Search", ariaLabel: "Search text" }));
  readonly #count = h("span", { className: "hint", role: "status" });
  readonly #matchCase = button("Aa", () => this.#toggleCase(), "plain");

  constructor(
    private readonly emulator: Terminal,
    private readonly panning: Panning,
    private readonly onClose: () => void,
  ) {
    this.#finder = new Finder(emulator);
    this.#finder.onResults(({ resultIndex, resultCount }) => {
      const position = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
      setText(this.#count, resultCount ? position : this.#text.value && "No matches");
    });
    Object.assign(this.#matchCase, { ariaLabel: "Match case", title: "Match case", ariaPressed: "false" });
    this.element = h(
      "div",
      { className: "search", role: "search", ariaLabel: "This terminal", hidden: true },
      this.#text,
      this.#count,
      this.#matchCase,
      iconButton("up", "Earlier match", () => this.#find("findPrevious"), "Enter"),
      iconButton("down", "Later match", () => this.#find("findNext"), "Shift+Enter"),
      iconButton("close", "Close search", () => this.#close(), "Esc"),
    );
    this.#text.oninput = () => this.refresh();
    this.#text.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.#find(shiftKey ? "findNext" : "findPrevious");
    };
    this.element.onkeydown = ({ key }) => {
      if (key === "Escape") this.#close();
    };
  }

  open(): void {
    this.element.hidden = false;
    this.#text.value = this.emulator.getSelection().split("\n")[0] || this.#text.value;
    this.emulator.clearSelection();
    this.#text.select();
    this.#text.focus();
    this.refresh();
  }

  /** The match stays selected, ready to be copied, unless the user has selected something else. */
  #close(): void {
    const { match } = this.#finder;
    if (match && !this.emulator.hasSelection()) this.emulator.select(match.column, match.row, match.length);
    this.element.hidden = true;
    this.#finder.clear();
    this.onClose();
  }

  #toggleCase(): void {
    this.#matchCase.ariaPressed = String(this.#matchCase.ariaPressed !== "true");
    this.refresh();
  }

  /** Search anew, if the bar is open. */
  refresh(): void {
    if (this.element.hidden) return;
    this.#finder.clear();
    this.#find("findPrevious");
  }

  #find(direction: "findNext" | "findPrevious"): void {
    const [found, active] = [colour("match"), colour("warning")];
    this.#finder.find(direction, this.#text.value, {
      caseSensitive: this.#matchCase.ariaPressed === "true",
      decorations: {
        matchBackground: found,
        matchOverviewRuler: found,
        activeMatchBackground: colour("selection"),
        activeMatchBorder: active,
        activeMatchColorOverviewRuler: active,
      },
    });
    const { match } = this.#finder;
    if (match) this.panning.show(match.row, match.column);
  }
}
