import type { Terminal } from "@xterm/xterm";
import type { Match, TerminalStream } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import { type Commands, keysOf } from "../app/shortcuts.ts";
import { showClose, showRename, showText } from "../dialogs/terminal-actions.ts";
import { endingOf, nameOf } from "../state/labels.ts";
import { prefer, preferences, preferencesChanged } from "../state/preferences.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { copy } from "../widgets/clipboard.ts";
import { button } from "../widgets/controls.ts";
import { h, setText } from "../widgets/dom.ts";
import { messageOf } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";
import { composer } from "./composer.ts";
import { applyPreferences, createEmulator } from "./emulator.ts";
import { keyRow } from "./key-row.ts";
import { Keyboard } from "./keyboard.ts";
import { linesOf, nearest, withoutBlankEnd } from "./lines.ts";
import { type Action, PaneHeader } from "./pane-header.ts";
import { play } from "./playback.ts";
import { SearchBar } from "./search.ts";
import { SharedSize, sameSize } from "./shared-size.ts";
import { Stage } from "./stage.ts";
import { scrollByTouch } from "./touch.ts";
import type { Undelivered } from "./undelivered.ts";

/** Small, because whatever is in flight has to be parsed before the answer to a Ctrl-C can show. */
const WINDOW_BYTES = 32 * 1024;
/** Output that keeps coming after the program fell quiet is a backlog, and the user wants the present. */
const MOST_STALE_BYTES = 256 * 1024;

export interface PaneOptions {
  /** More for the header and its menu, such as Split. Asked again at each `update`. */
  actions?(): Action[];
}

/** One open terminal. Several panes can stand side by side, and each fills the room that it is given. */
export class Pane {
  readonly element: HTMLElement;
  readonly #emulator: Terminal;
  readonly #stream: TerminalStream;
  readonly #size: SharedSize;
  readonly #stage: Stage;
  readonly #header: PaneHeader;
  readonly #search: SearchBar;
  readonly #ending = h("span", { role: "status" });
  readonly #endingBar = h("div", { className: "notice", hidden: true }, this.#ending);
  readonly #typing = h("div", { className: "typing" });
  #failure = "";
  #drawn = false;
  #toReveal: Match | undefined;
  #stopFollowing: (() => void) | undefined;

  constructor(
    private readonly workspace: Workspace,
    public entry: Entry,
    private readonly undelivered: Undelivered,
    private readonly options: PaneOptions = {},
  ) {
    const { host, terminal } = entry;
    this.#emulator = createEmulator(terminal.cols, terminal.rows);
    this.#stream = host.client.stream(terminal.handle, { window: WINDOW_BYTES });
    this.#size = new SharedSize(() => this.entry, this.#stream);
    this.#stage = new Stage(this.#emulator, () => this.#onLayout());
    this.#search = new SearchBar(this.#emulator, () => this.focus());
    const fit = () => {
      this.#size.apply();
      this.focus();
    };
    this.#header = new PaneHeader(
      () => this.#actions(),
      () => workspace.backToList(),
      fit,
    );
    const { close } = this.commands();
    if (close) this.#endingBar.append(button("Close", close));
    const body = h("div", { className: "screen" }, this.#stage.element, this.#search.element);
    this.element = h(
      "section",
      { className: "pane" },
      this.#header.element,
      body,
      this.#endingBar,
      this.#typing,
    );
  }

  /** Call once the element is in the page. */
  start({ focus = true } = {}): void {
    const emulator = this.#emulator;
    this.#stage.open();
    this.#stopFollowing = preferencesChanged.follow(() => {
      applyPreferences(emulator);
      this.#stage.layOut();
      this.#search.refresh();
    });
    const keyboard = new Keyboard(() => this.entry, emulator, this.#stream, this.undelivered);
    scrollByTouch(this.#stage, emulator, (event) => keyboard.turnWheel(event));
    if (this.entry.host.canControl)
      this.#typing.append(keyRow(keyboard), composer(this.entry.address, keyboard));
    emulator.textarea?.setAttribute("aria-description", `${keysOf("list")} leaves the terminal.`);
    this.#stage.element.onclick = () => emulator.focus();
    this.update(this.entry);
    if (focus) this.focus();
    void this.#play();
  }

  update(entry: Entry): void {
    this.entry = entry;
    this.element.ariaLabel = `Terminal ${nameOf(entry.terminal)}`;
    const running = entry.terminal.status === "running";
    const readOnly = !running || !entry.host.canControl;
    this.#emulator.options.disableStdin = this.#typing.hidden = readOnly;
    if (this.#emulator.textarea) this.#emulator.textarea.inputMode = readOnly ? "none" : "text";
    this.#endingBar.hidden = running && !this.#failure;
    setText(this.#ending, running ? this.#failure : endingOf(entry.terminal));
    this.#header.update(entry.terminal);
    this.#size.retry();
  }

  /** On a phone this would raise the keyboard over what the user came to read, so there it takes a tap. */
  focus(): void {
    if (!handheld.matches) this.#emulator.focus();
  }

  /** Scroll to a line that `terminal.search` found, and select it. It may be called right after `start`. */
  reveal(match: Match): void {
    this.#toReveal = this.#drawn ? undefined : match;
    if (!this.#drawn) return;
    const lines = withoutBlankEnd(linesOf(this.#emulator.buffer.active));
    const expected = lines.length - (match.fromEnd ?? 1);
    const line = nearest(lines, expected, (index) => lines[index]?.text === match.line.trimEnd());
    if (!line) {
      toast("That line is no longer in the scrollback.");
      return;
    }
    this.#emulator.scrollToLine(Math.max(0, line.row - (this.#emulator.rows >> 1)));
    this.#emulator.selectLines(line.row, line.row);
  }

  commands(): Commands {
    return {
      search: () => this.#search.open(),
      copy: () => this.#emulator.hasSelection() && copy(this.#emulator.getSelection()),
      ...(this.entry.host.canControl && {
        rename: () => showRename(this.entry),
        close: () => showClose(this.workspace, this.entry),
      }),
    };
  }

  dispose(): void {
    this.#stopFollowing?.();
    this.#stream.close();
    this.#size.dispose();
    this.#stage.dispose();
    this.#emulator.dispose();
  }

  #actions(): Action[] {
    const { search, rename, close } = this.commands();
    const { fitWidth } = preferences;
    const zoom = () => prefer({ fitWidth: !preferences.fitWidth });
    const all: Partial<Action>[] = [
      { icon: "search", label: "Search", keys: keysOf("search"), run: search },
      { icon: "text", label: "Show as text", run: () => showText(this.entry) },
      {
        icon: "fit",
        label: fitWidth ? "Keep text readable" : "Shrink to fit",
        run: handheld.matches ? zoom : undefined,
      },
      ...(this.options.actions?.() ?? []),
      { icon: "rename", label: "Rename", keys: keysOf("rename"), run: rename },
      { icon: "trash", label: "Close terminal", keys: keysOf("close"), run: close },
    ];
    return all.filter((action): action is Action => !!action.run);
  }

  #onLayout(): void {
    const { viewport } = this.#stage;
    if (viewport) this.#size.want(viewport);
    const { cols, rows } = this.#emulator;
    this.#header.size.hidden = !this.#size.mayResize || sameSize(viewport, { cols, rows });
    setText(this.#header.size, `${cols}×${rows} · Fit to window`);
  }

  async #play(): Promise<void> {
    let stale = 0;
    try {
      for await (const event of this.#stream) {
        await play(this.#emulator, event);
        this.#drawn = true;
        if (this.#toReveal) this.reveal(this.#toReveal);
        const { activity, status } = this.entry.terminal;
        const quiet = activity === "idle" || status !== "running";
        stale = quiet && event.type === "output" ? stale + event.data.length : 0;
        if (stale > MOST_STALE_BYTES) this.#stream.skipAhead();
        if (event.type === "inputRejected") toast(`The terminal did not take your input (${event.code}).`);
        if (event.type === "ended")
          this.#failure = `The output stopped (${event.reason}). Reload to carry on.`;
      }
    } catch (error) {
      this.#failure = messageOf(error);
    }
    if (this.element.isConnected) this.update(this.entry);
  }
}
