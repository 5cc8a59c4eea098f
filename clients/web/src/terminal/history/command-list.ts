import type { Command } from "orca-daemon-client";
import { keysOf } from "../../app/shortcuts.ts";
import { copy } from "../../widgets/clipboard.ts";
import { iconButton } from "../../widgets/controls.ts";
import { arrange, h, setText } from "../../widgets/dom.ts";
import { messageOf } from "../../widgets/problem.ts";
import { report, toast } from "../../widgets/toast.ts";
import type { CommandHistory } from "./command-history.ts";

function statusOf({ running, exitCode }: Command): [tone: string, label: string] {
  if (running) return ["running", "Running"];
  if (exitCode === null) return ["unknown", "Unknown"];
  return exitCode ? ["failure", `Exit ${exitCode}`] : ["success", "OK"];
}

function durationOf({ durationMs }: Command): string {
  if (durationMs === null) return "";
  if (durationMs < 1000) return `${Math.round(durationMs)}ms`;
  const seconds = Math.round(durationMs / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${(durationMs / 1000).toFixed(1)}s`;
}

export function nameOfCommand({ command, id }: Command): string {
  return command?.slice(0, 200) ?? `Command ${id}`;
}

/** The commands that have run, each with its status. Choosing one scrolls the terminal to it. */
export class CommandList {
  readonly element: HTMLElement;
  readonly #list = h("ol");
  readonly #note = h("p", { className: "hint" });
  readonly #closeButton = iconButton("close", "Close commands", () => this.#dismiss(), "Esc");
  /** By id and state, so that a row keeps the focus until its command ends. */
  #rows = new Map<string, HTMLElement>();

  constructor(
    private readonly history: CommandHistory,
    /** With no command, back to the prompt. */
    private readonly goTo: (command: Command | undefined) => void,
    private readonly onDismiss: () => void,
  ) {
    const header = h(
      "div",
      { className: "heading" },
      h("h3", {}, "Commands"),
      iconButton("up", "Earlier command", () => this.step(-1), keysOf("earlierCommand")),
      iconButton("down", "Later command", () => this.step(1), keysOf("laterCommand")),
      this.#closeButton,
    );
    const properties = { className: "commands", role: "group", ariaLabel: "Commands", hidden: true };
    this.element = h("div", properties, header, this.#list, this.#note);
    this.element.onkeydown = (event) => {
      if (event.key === "Escape") this.#dismiss();
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      void this.step(event.key === "ArrowUp" ? -1 : 1).then(() => this.#focus());
    };
  }

  async open(): Promise<void> {
    this.element.hidden = false;
    await this.update();
    this.#list.scrollTop = this.#list.scrollHeight;
    this.#focus();
  }

  close(): void {
    this.element.hidden = true;
    this.history.current = undefined;
  }

  async step(direction: 1 | -1): Promise<void> {
    this.element.hidden = false;
    await this.update();
    this.#choose(this.history.neighbour(direction));
  }

  async update(): Promise<void> {
    if (this.element.hidden) return;
    const problem = await this.history.refresh().then(() => "", messageOf);
    const { commands, warnings } = this.history;
    const rows = commands.map((command) => {
      const key = `${command.id} ${command.running}`;
      const row = this.#rows.get(key) ?? this.#row(command);
      row.ariaCurrent = command.id === this.history.current ? "true" : null;
      return [key, row] as const;
    });
    this.#rows = new Map(rows);
    arrange(this.#list, [...this.#rows.values()]);
    setText(this.#note, problem || warnings.join(" ") || (commands.length ? "" : "No command has run yet."));
  }

  #row(command: Command): HTMLElement {
    const [tone, label] = statusOf(command);
    const name = nameOfCommand(command);
    const go = h(
      "button",
      { type: "button", className: "plain go", title: name, onclick: () => this.#choose(command) },
      h("span", { className: `outcome ${tone}` }, label),
      h("span", { className: "line" }, name),
      h("span", { className: "hint" }, durationOf(command)),
    );
    return h(
      "li",
      {},
      go,
      iconButton("copy", `Copy the output of ${name}`, () => this.#copy(command).catch(report)),
    );
  }

  #choose(command: Command | undefined): void {
    this.history.current = command?.id;
    for (const row of this.#rows.values()) row.ariaCurrent = null;
    const row = command && this.#rows.get(`${command.id} ${command.running}`);
    if (row) row.ariaCurrent = "true";
    row?.scrollIntoView({ block: "nearest" });
    this.goTo(command);
  }

  async #copy(command: Command): Promise<void> {
    const { text, whole } = await this.history.outputOf(command);
    if (text) await copy(text);
    if (!whole) toast("Part of that output is no longer kept.");
    else if (!text) toast("That command printed nothing.");
  }

  #focus(): void {
    const row = this.#list.querySelector("[aria-current]") ?? this.#list.lastElementChild;
    (row?.querySelector("button") ?? this.#closeButton).focus();
  }

  #dismiss(): void {
    this.close();
    this.onDismiss();
  }
}
