import type { FirstPrompt } from "../state/first-prompts.ts";
import { nameOf } from "../state/labels.ts";
import type { Workspace } from "../state/workspace.ts";
import { copy } from "../widgets/clipboard.ts";
import { button } from "../widgets/controls.ts";
import { arrange, assign, h, setText } from "../widgets/dom.ts";

/** A notice for each first prompt that its agent has not been able to take. */
export function promptNotices(workspace: Workspace): HTMLElement {
  const { firstPrompts } = workspace;
  const element = h("div");
  const notices = new WeakMap<FirstPrompt, ReturnType<typeof create>>();
  const create = (prompt: FirstPrompt) => {
    const text = h("span");
    const retry = button("Send now", () => firstPrompts.retry(prompt));
    const others = [
      button("Copy", () => copy(prompt.text)),
      button("Discard", () => firstPrompts.remove(prompt)),
    ];
    return {
      text,
      retry,
      notice: h("div", { className: "notice warning", role: "status" }, text, retry, ...others),
    };
  };
  const draw = (prompt: FirstPrompt) => {
    const parts = notices.get(prompt) ?? create(prompt);
    notices.set(prompt, parts);
    const entry = workspace.find(prompt.address);
    const fate = prompt.problem
      ? `may not have been sent. ${prompt.problem}`
      : "is sent once you answer its question.";
    setText(parts.text, `Your prompt${entry ? ` for “${nameOf(entry.terminal)}”` : ""} ${fate}`);
    assign(parts.retry, { hidden: !prompt.problem || !entry });
    return parts.notice;
  };
  firstPrompts.changed.follow(() => arrange(element, firstPrompts.held.map(draw)));
  return element;
}
