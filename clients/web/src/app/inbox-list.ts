import { showAnswer } from "../dialogs/answer.ts";
import { canDismiss, dismiss, type Inbox, type Item } from "../state/inbox.ts";
import { ageOf, nameOf, programOf } from "../state/labels.ts";
import type { Workspace } from "../state/workspace.ts";
import { button, iconButton } from "../widgets/controls.ts";
import { arrange, assign, h, setText } from "../widgets/dom.ts";
import { report } from "../widgets/toast.ts";
import { focusAfter } from "./stops.ts";

const AGE_MS = 60_000;

/** The terminals that need a person. It stands above the list, and does not scroll away with it. */
export class InboxList {
  readonly #count = h("span", { className: "count" });
  readonly #dismissAll = button("Dismiss all", () => this.#dismissEach(), "quiet");
  readonly #items = h("ul");
  readonly element = h(
    "section",
    { className: "inbox", ariaLabel: "Inbox" },
    h("header", {}, h("h2", {}, "Inbox", this.#count), this.#dismissAll),
    this.#items,
  );
  #views = new Map<string, ItemView>();
  #ageTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly inbox: Inbox,
  ) {
    inbox.changed.follow(() => this.#update());
    document.addEventListener("visibilitychange", () => this.#update());
  }

  answerFirst(): void {
    const [first] = this.inbox.items;
    if (first) this.#answer(first);
  }

  #answer(item: Item): void {
    const view = this.#views.get(item.entry.address)?.element;
    const focusNext = view?.contains(document.activeElement) ? focusAfter(view) : undefined;
    showAnswer(this.workspace, item, () => view?.isConnected || focusNext?.());
  }

  #dismissEach(): void {
    const entries = this.inbox.items.map(({ entry }) => entry).filter(canDismiss);
    focusAfter(this.element)();
    (async () => {
      for (const entry of entries) await dismiss(entry).catch(report);
    })();
  }

  #update(): void {
    const { items } = this.inbox;
    const views = new Map<string, ItemView>();
    for (const item of items) {
      const { address } = item.entry;
      const view = this.#views.get(address) ?? new ItemView(address, (shown) => this.#answer(shown));
      views.set(address, view);
      view.update(item);
    }
    for (const [address, { element }] of this.#views) {
      if (!views.has(address) && element.contains(document.activeElement)) focusAfter(element)();
    }
    this.#views = views;
    arrange(
      this.#items,
      Array.from(views.values(), ({ element }) => element),
    );
    assign(this.element, { hidden: !items.length });
    assign(this.#dismissAll, { hidden: items.filter(({ entry }) => canDismiss(entry)).length < 2 });
    setText(this.#count, String(items.length));
    clearTimeout(this.#ageTimer);
    if (items.length && !document.hidden) this.#ageTimer = setTimeout(() => this.#update(), AGE_MS);
  }
}

class ItemView {
  readonly #name = h("span", { className: "name" });
  readonly #age = h("span", { className: "age" });
  readonly #label = h("span", { className: "condition" });
  readonly #source = h("span");
  readonly #text = h("span", { className: "text" });
  readonly #dismiss = iconButton(
    "check",
    "Dismiss",
    () => this.#item && dismiss(this.#item.entry).catch(report),
  );
  readonly element: HTMLElement;
  #item: Item | undefined;

  constructor(address: string, answer: (item: Item) => void) {
    const main = h(
      "button",
      { className: "stop", onclick: () => this.#item && answer(this.#item) },
      h("span", { className: "dot" }),
      this.#name,
      this.#age,
      h("span", { className: "detail" }, this.#label, this.#source),
      this.#text,
    );
    this.element = h("li", {}, main, this.#dismiss);
    this.element.dataset.address = address;
  }

  update(item: Item): void {
    this.#item = item;
    const { entry, need, since, excerpt } = item;
    const { host, terminal } = entry;
    assign(this.element, { className: `item ${host.connected ? need.tone : "stale"}` });
    assign(this.#dismiss, { hidden: !canDismiss(entry), ariaLabel: `Dismiss ${nameOf(terminal)}` });
    setText(this.#name, nameOf(terminal));
    setText(this.#age, since ? ageOf(since) : "");
    setText(this.#label, host.connected ? need.label : "Out of reach");
    setText(
      this.#source,
      ["", programOf(terminal), host.environment].filter((fact) => fact !== undefined).join(" · "),
    );
    setText(this.#text, excerpt ?? need.text);
  }
}
