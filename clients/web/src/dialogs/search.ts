import type { Match } from "orca-daemon-client";
import { counted, nameOf } from "../state/labels.ts";
import { type Findings, searchAll } from "../state/search.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { checkbox, literal } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";

const PAUSE_MS = 200;
const SHOWN_BEFORE = 40;
const SHOWN_AFTER = 200;

/** Kept for the next time, because going through several matches takes several visits. */
const last = { pattern: "", matchCase: false, regex: false };

/** Search the output of all terminals. `reveal` shows a match in the pane that has just been opened. */
export function showSearch(workspace: Workspace, reveal: (match: Match) => void): void {
  const box = literal(h("input", { autofocus: true, value: last.pattern, ariaLabel: "Text to find" }));
  box.placeholder = "Text in any terminal's output";
  const [matchCase, regex] = [h("input", { checked: last.matchCase }), h("input", { checked: last.regex })];
  const summary = h("p", { className: "hint", role: "status" });
  const problem = problemLine();
  const results = h("div", { className: "results" });
  let pause: ReturnType<typeof setTimeout> | undefined;
  /** The search for what the form says now, once it has begun. */
  let latest: Promise<Findings> | undefined;

  const open = ({ address }: Entry, match: Match) => {
    dialog.close();
    workspace.open(address);
    queueMicrotask(() => reveal(match));
  };
  const draw = ({ terminals, gaps }: Findings) => {
    const groups = terminals.map(({ entry, matches }) => {
      const place = [entry.host.environment, entry.terminal.project].filter(Boolean).join(" · ");
      const lines = matches.map((match) =>
        h("button", { onclick: () => open(entry, match) }, ...marked(match)),
      );
      return h("div", {}, h("h3", {}, nameOf(entry.terminal), h("small", {}, place)), ...lines);
    });
    fill(results, ...groups);
    const count = terminals.reduce((sum, { matches }) => sum + matches.length, 0);
    const found = count
      ? `${counted(count, "line")} in ${counted(terminals.length, "terminal")}.`
      : "No matches.";
    fill(summary, [found, ...gaps].join(" "));
  };
  const search = async () => {
    clearTimeout(pause);
    Object.assign(last, { pattern: box.value, matchCase: matchCase.checked, regex: regex.checked });
    const query = { pattern: box.value, literal: !regex.checked, ignoreCase: !matchCase.checked };
    const mine = box.value ? searchAll(workspace, query) : undefined;
    latest = mine;
    const [outcome] = await Promise.allSettled([mine]);
    if (mine !== latest) return;
    for (const part of [results, summary, problem]) fill(part);
    if (outcome.status === "rejected") showProblem(problem, outcome.reason);
    else if (outcome.value) draw(outcome.value);
  };

  const flags = h(
    "div",
    { className: "flags" },
    checkbox("Match case", matchCase),
    checkbox("Regular expression", regex),
  );
  const form = h("form", {}, box, flags, summary, problem);
  form.oninput = () => {
    latest = undefined;
    clearTimeout(pause);
    pause = setTimeout(search, PAUSE_MS);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    await search();
    if (dialog.open) results.querySelector("button")?.click();
  };
  const dialog = showDialog("Search all terminals", "wide search-all", form, results);
  dialog.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [box, ...results.querySelectorAll("button")];
    stops[stops.indexOf(event.target as HTMLInputElement) + step]?.focus();
  };
  box.select();
  void search();
}

/** The line around its first match. The daemon counts in code points. */
function marked({ line, spans }: Match): (Node | string)[] {
  const points = [...line];
  const [start = 0, end = 0] = spans[0] ?? [];
  const cut = (from: number, to: number) => points.slice(Math.max(0, from), to).join("");
  const before = (start > SHOWN_BEFORE ? "…" : "") + cut(start - SHOWN_BEFORE, start).trimStart();
  return [before, h("mark", {}, cut(start, Math.min(end, start + SHOWN_AFTER))), cut(end, end + SHOWN_AFTER)];
}
