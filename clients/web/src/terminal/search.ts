import { SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { colour } from "../app/theme.ts";
import { button, iconButton, literal } from "../widgets/controls.ts";
import { h } from "../widgets/dom.ts";

/** Finds text in the screen and scrollback, newest first. */
export class SearchBar {
  readonly element: HTMLElement;
  readonly #addon = new SearchAddon();
  readonly #text = literal(h("input", { placeholder: "Search", ariaLabel: "Search text" }));
  readonly #count = h("span", { className: "hint", role: "status" });
  readonly #matchCase = button("Aa", () => this.#toggleCase(), "plain");

  constructor(
    private readonly emulator: Terminal,
    private readonly onClose: () => void,
  ) {
    emulator.loadAddon(this.#addon);
    this.#addon.onDidChangeResults(({ resultIndex, resultCount }) => {
      const position = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
      this.#count.textContent = resultCount ? position : this.#text.value && "No matches";
    });
    Object.assign(this.#matchCase, { ariaLabel: "Match case", title: "Match case", ariaPressed: "false" });
    this.element = h(
      "div",
      { className: "search", role: "search", hidden: true },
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
    this.#text.select();
    this.#text.focus();
    this.refresh();
  }

  #close(): void {
    this.element.hidden = true;
    this.#addon.clearDecorations();
    this.onClose();
  }

  #toggleCase(): void {
    this.#matchCase.ariaPressed = String(this.#matchCase.ariaPressed !== "true");
    this.refresh();
  }

  /** Search anew, if the bar is open. */
  refresh(): void {
    if (this.element.hidden) return;
    this.#addon.clearDecorations();
    this.emulator.clearSelection();
    this.#find("findPrevious");
  }

  #find(direction: "findNext" | "findPrevious"): void {
    const [match, active] = [colour("match"), colour("warning")];
    this.#addon[direction](this.#text.value, {
      caseSensitive: this.#matchCase.ariaPressed === "true",
      decorations: {
        matchBackground: match,
        matchOverviewRuler: match,
        activeMatchBorder: active,
        activeMatchColorOverviewRuler: active,
      },
    });
  }
}
