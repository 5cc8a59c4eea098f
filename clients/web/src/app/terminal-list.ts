import type { Host } from "../state/host.ts";
import { nameOf } from "../state/labels.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { literal } from "../widgets/controls.ts";
import { arrange, h, setText } from "../widgets/dom.ts";
import { showConnection } from "./connection.ts";
import { TerminalRow } from "./terminal-row.ts";

/** The terminals, grouped by environment and project, under a box that filters them. */
export class TerminalList {
  readonly #filter = literal(
    h("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter terminals" }),
  );
  readonly #rows = h("div", { className: "rows" });
  readonly element = h("nav", { className: "list", ariaLabel: "Terminals" }, this.#filter, this.#rows);
  /** What the last update showed, by key. It is reused, so that the focus and a press in progress survive. */
  #parts = new Map<string, { element: HTMLElement }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly open: (address: string) => void,
  ) {
    this.#filter.oninput = () => this.update();
    this.element.onkeydown = (event) => this.#move(event);
  }

  focus(): void {
    this.#filter.select();
    this.#filter.focus();
  }

  revealSelected(): void {
    this.#rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  update(): void {
    const { hosts, entries, selected } = this.workspace;
    const parts = new Map<string, { element: HTMLElement }>();
    const part = <T extends { element: HTMLElement }>(key: unknown[], make: () => T): T => {
      const name = JSON.stringify(key);
      const found = (this.#parts.get(name) as T | undefined) ?? make();
      parts.set(name, found);
      return found;
    };
    for (const host of hosts) {
      const own = entries.filter((entry) => entry.host === host && this.#matches(entry));
      if (hosts.length > 1) part(["host", host.environment], hostHeading).update(host);
      for (const { terminal, address } of own) {
        const { project } = terminal;
        if (project !== null)
          part(["project", host.environment, project], () => ({ element: h("h3", {}, project) }));
        const row = part([address], () => new TerminalRow(address, () => this.open(address)));
        row.update(terminal, address === selected?.address);
      }
      const note = this.#noteOn(host, own.length);
      if (note)
        part(["note", host.environment, note], () => ({ element: h("p", { className: "hint" }, note) }));
    }
    this.#parts = parts;
    arrange(
      this.#rows,
      Array.from(parts.values(), ({ element }) => element),
    );
  }

  #matches({ terminal }: Entry): boolean {
    const text = [nameOf(terminal), terminal.programTitle, terminal.cwd, terminal.project].join(" ");
    return text.toLowerCase().includes(this.#filter.value.trim().toLowerCase());
  }

  #noteOn({ client, environment, terminals }: Host, shown: number): string | undefined {
    if (environment !== undefined && "error" in client.state) return client.state.error.message;
    if (shown || !terminals) return undefined;
    return terminals.size ? "Nothing matches." : "No terminals.";
  }

  #move(event: KeyboardEvent): void {
    const stops: HTMLElement[] = [this.#filter, ...this.#rows.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
    else if (event.key === "Enter" && event.target === this.#filter) stops[1]?.click();
    else return;
    event.preventDefault();
  }
}

function hostHeading() {
  const [name, connection] = [h("span", { className: "name" }), h("span")];
  const update = (host: Host) => {
    setText(name, host.name);
    showConnection(connection, host);
  };
  return { element: h("h2", {}, name, connection), update };
}
