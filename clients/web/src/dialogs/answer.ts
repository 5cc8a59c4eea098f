import { Exchange } from "../state/exchange.ts";
import { Gaze } from "../state/gaze.ts";
import type { Item } from "../state/inbox.ts";
import { ageOf, nameOf, programOf } from "../state/labels.ts";
import { needOf } from "../state/needs.ts";
import type { Workspace } from "../state/workspace.ts";
import { button } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { fill, h, setText } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { AnswerControls } from "./answer-controls.ts";
import { followUpForm } from "./follow-up.ts";

/** One item of the inbox: what its terminal asks or has said, and the ways to reply. */
export function showAnswer(workspace: Workspace, item: Item, onClosed: () => void): void {
  const { host, terminal, address } = item.entry;
  const exchange = new Exchange(workspace, item.entry);
  const tag = h("span");
  const source = h("span", { className: "name" });
  const message = h("p", { className: "message" });
  const text = h("pre", { tabIndex: 0, autofocus: true, role: "region", ariaLabel: "What it shows" });
  const problem = problemLine();
  const controls = new AnswerControls(exchange, problem);
  const followUp = followUpForm(exchange, problem, () => dialog.close());
  const open = button(
    "Open terminal",
    () => {
      dialog.close("opened");
      workspace.open(address);
    },
    "quiet",
  );
  const dialog = showDialog(
    nameOf(terminal),
    "exchange",
    h("div", { className: "about-item" }, tag, source, open),
    message,
    text,
    h("div", { className: "replies" }, problem, controls.element, followUp),
  );
  dialog.onkeydown = (event) => controls.onKey(event);

  const gaze = new Gaze({
    entry: () => exchange.entry,
    look: (looking) => exchange.stream.look(looking),
    isActive: () => !!exchange.shown,
    contains: (target) => !!exchange.shown && dialog.contains(target),
  });
  let { need, since } = item;
  let [drawn, failed] = [false, false];
  const stop = exchange.changed.follow(() => {
    const { shown, entry, error } = exchange;
    if (exchange.settled) return dialog.close();
    // Being seen clears a need, and what it said should stay while the user reads.
    const latest = needOf(entry.terminal);
    if (latest) [need, since] = [latest, latest.since ?? since];
    const over = need.kind === "blocked" && !latest;
    tag.className = `tag ${over ? "idle" : need.tone}`;
    setText(tag, over ? "No longer waiting" : need.label);
    const facts = [
      programOf(entry.terminal),
      since && ageOf(since),
      host.environment,
      entry.terminal.project,
    ];
    setText(source, facts.filter(Boolean).join(" · "));
    setText(message, over ? "" : need.text);
    if (error || failed) showProblem(problem, error ?? "");
    failed = !!error;
    controls.update();
    followUp.hidden = !host.canControl || !exchange.takesPrompt;
    if (!shown) return;
    const content = shown.answer ?? shown.lines.join("\n");
    if (text.textContent !== content) {
      text.classList.toggle("prose", !!shown.answer);
      fill(text, content);
      text.scrollTop = shown.answer ? 0 : text.scrollHeight;
    }
    if (!drawn) gaze.see();
    drawn = true;
  });
  dialog.addEventListener("close", () => {
    stop();
    gaze.stop();
    exchange.close();
    if (!dialog.returnValue) onClosed();
  });
}
