import type { Match } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import { type Commands, keysOf } from "../app/shortcuts.ts";
import { showClose, showRename } from "../dialogs/terminal-actions.ts";
import { nameOf } from "../state/labels.ts";
import { prefer, preferences } from "../state/preferences.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { h, setText } from "../widgets/dom.ts";
import { report } from "../widgets/toast.ts";
import { Ending } from "./ending.ts";
import { Keyboard } from "./input/keyboard.ts";
import { Pointer } from "./input/pointer.ts";
import { type Action, PaneHeader } from "./pane-header.ts";
import { Answer } from "./phone/answer.ts";
import { Composer } from "./phone/composer.ts";
import { keyRow } from "./phone/key-row.ts";
import { scrollByTouch } from "./phone/touch.ts";
import { Feed } from "./screen/feed.ts";
import { SharedSize, sameSize } from "./screen/shared-size.ts";
import type { Undelivered } from "./undelivered.ts";
import { View } from "./view.ts";

export interface PaneOptions {
  /** More for the header and its menu, such as Split. Asked again at each `update`. */
  actions?(): Action[];
}

/** One open terminal. Several panes can stand side by side, and each fills the room that it is given. */
export class Pane {
  readonly element: HTMLElement;
  readonly #life = new AbortController();
  readonly #entry = () => this.entry;
  readonly #view: View;
  readonly #feed: Feed;
  readonly #size: SharedSize;
  readonly #header: PaneHeader;
  readonly #ending: Ending;
  readonly #answer = new Answer();
  readonly #typing = h("div", { className: "typing" });
  #composer: Composer | undefined;

  constructor(
    private readonly workspace: Workspace,
    public entry: Entry,
    private readonly undelivered: Undelivered,
    private readonly options: PaneOptions = {},
  ) {
    const { signal } = this.#life;
    this.#view = new View(this.#entry, () => this.#onViewChange(), signal);
    this.#feed = new Feed(this.#entry, this.#view.emulator, () => this.#onOutputEnd());
    this.#size = new SharedSize(this.#entry, () => this.#feed.stream, signal);
    this.#header = new PaneHeader(
      () => workspace.backToList(),
      () => this.#fit(),
    );
    this.#ending = new Ending(
      this.#entry,
      () => showClose(workspace, this.entry),
      () => this.focus(),
    );
    const parts = [this.#header, this.#view, this.#answer, this.#ending].map(({ element }) => element);
    this.element = h("section", { className: "pane" }, ...parts, this.#typing);
  }

  /** Call once the element is in the page. */
  start({ focus = true } = {}): void {
    this.#view.open();
    this.#takeInput();
    this.update(this.entry);
    if (focus) this.focus();
  }

  /** Show the terminal as it is now. The pane follows a restart by itself. */
  update(entry: Entry): void {
    this.entry = entry;
    const { host, terminal } = entry;
    const { emulator } = this.#view;
    const readOnly = terminal.status !== "running" || !host.canControl;
    this.element.ariaLabel = `Terminal ${nameOf(terminal)}`;
    emulator.options.disableStdin = this.#typing.hidden = readOnly;
    if (emulator.textarea) emulator.textarea.inputMode = readOnly ? "none" : "text";
    if (this.#feed.followRestart()) this.#size.apply();
    this.#size.retry();
    this.#ending.update(this.#feed.failure);
    if (handheld.matches) this.#answer.update(entry);
    this.#composer?.update();
    this.#view.update();
    this.#drawHeader();
  }

  /** Say whether a person sees the terminal. */
  look(looking: boolean): void {
    this.#feed.stream.look(looking);
  }

  focus(): void {
    this.#view.focus();
  }

  /** Scroll to a line that `terminal.search` found, and select it. It may be called right after `start`. */
  reveal(match: Match): void {
    this.#feed.drawn.then(() => this.#view.reveal(match)).catch(report);
  }

  commands(): Commands {
    const view = this.#view;
    return {
      search: () => view.search(),
      copy: () => view.copySelection(),
      commands: () => view.listCommands(),
      earlierCommand: () => view.stepCommand(-1),
      laterCommand: () => view.stepCommand(1),
      leave: () => view.stage.element.focus(),
      ...(this.entry.host.canControl && {
        rename: () => showRename(this.entry),
        close: () => showClose(this.workspace, this.entry),
      }),
    };
  }

  dispose(): void {
    this.#life.abort();
    this.#feed.close();
    this.#view.dispose();
  }

  #takeInput(): void {
    const { emulator, stage } = this.#view;
    const keyboard = new Keyboard(emulator, (input) => {
      this.#view.toPresent();
      this.undelivered.type(this.entry, input, (part) => this.#feed.send(part));
    });
    const pointer = new Pointer(this.#entry, emulator, (bytes) => this.#feed.stream.write(bytes));
    emulator.onData((text) => pointer.takes(text) || keyboard.type(text));
    scrollByTouch(stage, emulator, (event) => pointer.turnWheel(event));
    emulator.textarea?.setAttribute("aria-description", `${keysOf("leave")} leaves the terminal.`);
    if (!this.entry.host.canControl) return;
    this.#composer = new Composer(this.#entry, keyboard);
    this.#typing.append(keyRow(keyboard), this.#composer.element);
  }

  #onViewChange(): void {
    const { viewport } = this.#view.stage;
    if (viewport) {
      this.#size.want(viewport);
      void this.#feed.rewrap(viewport, this.#view.stage.cramped);
    }
    this.#drawHeader();
  }

  #onOutputEnd(): void {
    this.update(this.entry);
    this.#view.stage.layOut();
  }

  #fit(): void {
    this.#size.fit();
    this.focus();
  }

  #drawHeader(): void {
    const { cols, rows } = this.#view.emulator;
    const fits = sameSize(this.#view.stage.viewport, { cols, rows });
    this.#header.size.hidden = fits || handheld.matches || !this.#size.mayResize;
    setText(this.#header.size, `${cols}×${rows} · Fit to window`);
    this.#header.update(this.entry.terminal, this.#actions(fits));
  }

  #actions(fits: boolean): Action[] {
    const { search, commands, rename, close } = this.commands();
    const all: Partial<Action>[] = [
      { icon: "search", label: "Search", keys: keysOf("search"), run: search },
      { icon: "commands", label: "Commands", keys: keysOf("commands"), run: commands },
      {
        ...(this.#view.showsText
          ? { icon: "prompt", label: "Show the terminal" }
          : { icon: "text", label: "Show as text" }),
        pinned: handheld.matches,
        run: () => this.#view.toggleText(),
      },
      ...(handheld.matches ? this.#phoneActions(fits) : []),
      ...(this.options.actions?.() ?? []),
      { icon: "rename", label: "Rename", keys: keysOf("rename"), run: rename },
      { icon: "trash", label: "Close terminal", keys: keysOf("close"), run: close },
    ];
    return all.filter((action): action is Action => !!action.run);
  }

  #phoneActions(fits: boolean): Action[] {
    const { fitWidth } = preferences;
    const label = fitWidth ? "Keep text readable" : "Shrink to fit";
    const zoom: Action = { icon: "fit", label, run: () => prefer({ fitWidth: !fitWidth }) };
    if (!this.#size.mayResize) return [zoom];
    const resize =
      this.#size.borrows && fits
        ? { label: "Give the size back", run: () => this.#size.giveBack() }
        : { label: "Resize for this screen", run: () => this.#fit() };
    return [zoom, { icon: "handset", ...resize }];
  }
}
