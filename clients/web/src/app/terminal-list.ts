import { matches } from "../state/filter.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { literal } from "../widgets/controls.ts";
import { arrange, h } from "../widgets/dom.ts";
import { HostHeading } from "./host-heading.ts";
import { focusAfter } from "./stops.ts";
import { type RowActions, TerminalRow } from "./terminal-row.ts";

/** The terminals, grouped by environment and project, under a box that filters them. */
export class TerminalList {
  readonly #filter = literal(
    h("input", { type: "search", className: "stop", placeholder: "Filter", ariaLabel: "Filter terminals" }),
  );
  readonly #rows = h("div", { className: "rows" });
  readonly element = h("nav", { className: "list", ariaLabel: "Terminals" }, this.#filter, this.#rows);
  /** What is on show, by key. It is reused, so that the focus and a press in progress survive. */
  #parts = new Map<string, { element: HTMLElement }>();
  #current: TerminalRow | undefined;
  /** The one row that Tab stops at. The arrows reach the others. */
  #tabStop: HTMLElement | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly actions: RowActions,
  ) {
    this.#filter.oninput = () => this.#regroup();
    this.#filter.onkeydown = (event) => {
      const first = this.#rows.querySelector<HTMLElement>(".row")?.dataset.address;
      if (event.key !== "Enter" || event.isComposing || !first) return;
      event.preventDefault();
      this.#filter.value = "";
      this.#regroup();
      actions.open(first, event.altKey);
    };
    this.#rows.addEventListener("focusin", ({ target }) => {
      if (target instanceof HTMLAnchorElement) this.#setTabStop(target);
    });
    workspace.regrouped.follow(() => this.#regroup());
    workspace.changed.follow(() => this.#markCurrent());
    workspace.onUpdate((entry) => this.#update(entry));
  }

  focus(): void {
    this.#filter.select();
    this.#filter.focus();
  }

  #row(address: string | undefined): TerminalRow | undefined {
    return this.#parts.get(address ?? "") as TerminalRow | undefined;
  }

  #update(entry: Entry): void {
    const row = this.#row(entry.address);
    if (!!row === matches(entry, this.#filter.value)) row?.update(entry);
    else this.#regroup();
  }

  #markCurrent(): void {
    const row = this.#row(this.workspace.selected?.address);
    if (row === this.#current) return;
    if (this.#current) this.#current.link.ariaCurrent = null;
    this.#current = row;
    if (!row) return;
    row.link.ariaCurrent = "true";
    this.#setTabStop(row.link);
    row.element.scrollIntoView({ block: "nearest" });
  }

  #setTabStop(link: HTMLElement | undefined): void {
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    this.#tabStop = link;
    if (link) link.tabIndex = 0;
  }

  #regroup(): void {
    const { hosts, entries } = this.workspace;
    const parts = new Map<string, { element: HTMLElement }>();
    const part = <T extends { element: HTMLElement }>(key: string, make: () => T): T => {
      const found = (this.#parts.get(key) as T | undefined) ?? make();
      parts.set(key, found);
      return found;
    };
    const line = (tag: "h2" | "h3" | "p", className: string, text: string, environment: string | undefined) =>
      part(JSON.stringify([tag, environment, text]), () => ({ element: h(tag, { className }, text) }));
    for (const host of hosts) {
      const { environment, terminals } = host;
      const own = entries.filter((entry) => entry.host === host && matches(entry, this.#filter.value));
      if (hosts.length > 1) part(`host ${environment ?? ""}`, () => new HostHeading()).update(host);
      for (const entry of own) {
        const { project } = entry.terminal;
        if (project !== null) line(hosts.length > 1 ? "h3" : "h2", "project", project, environment);
        part(entry.address, () => new TerminalRow(entry.address, this.actions)).update(entry);
      }
      if (terminals && !own.length)
        line("p", "hint", terminals.size ? "Nothing matches." : "No terminals.", environment);
    }
    for (const [key, { element }] of this.#parts) {
      if (!parts.has(key) && element.contains(document.activeElement)) focusAfter(element)();
    }
    this.#parts = parts;
    arrange(
      this.#rows,
      Array.from(parts.values(), ({ element }) => element),
    );
    this.#markCurrent();
    if (!this.#tabStop?.isConnected) this.#setTabStop(this.#rows.querySelector("a") ?? undefined);
  }
}
