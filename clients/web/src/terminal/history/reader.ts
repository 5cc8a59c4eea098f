import type { Terminal } from "@xterm/xterm";
import { h, setText } from "../../widgets/dom.ts";
import { linesOf, withoutBlankEnd } from "../screen/lines.ts";

const REFRESH_MS = 250;
/** The browser lays out only the blocks that have changed. */
const BLOCK_LINES = 100;
/** Rules and frames are as wide as the terminal, and would each wrap several times. */
const LONG_RULE = /([\u2500-\u259f])\1{24,}/g;
const PADDED_FRAME = / +([│┃║])$/;

function tidy(line: string): string {
  return line.replace(LONG_RULE, (rule) => rule.slice(0, 24)).replace(PADDED_FRAME, " $1");
}

/**
 * The whole terminal as plain text, which wraps to the pane, and which a finger can select and a screen reader
 * can browse. It follows the output, but stands still while the user reads further up or selects.
 */
export class Reader {
  readonly element = h("div", {
    className: "reader",
    role: "document",
    ariaLabel: "Text",
    tabIndex: 0,
    hidden: true,
  });
  #behind = false;
  #atEnd = true;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly emulator: Terminal,
    signal: AbortSignal,
  ) {
    const { element } = this;
    emulator.onWriteParsed(() => {
      this.#behind = true;
      this.#catchUpSoon();
    });
    element.onscroll = () => {
      this.#atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 8;
      this.#catchUpSoon();
    };
    document.addEventListener("selectionchange", () => this.#catchUpSoon(), { signal });
    const observer = new ResizeObserver(() => this.#atEnd && this.toEnd());
    observer.observe(element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      clearTimeout(this.#timer);
    });
  }

  get shown(): boolean {
    return !this.element.hidden;
  }

  set shown(shown: boolean) {
    this.element.hidden = !shown;
    if (shown) this.#draw();
    else this.element.replaceChildren();
  }

  toEnd(): void {
    if (!this.shown) return;
    this.#atEnd = true;
    this.element.scrollTop = this.element.scrollHeight;
  }

  #catchUpSoon(): void {
    if (!this.shown || !this.#behind) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const selection = getSelection();
      const selecting = !selection?.isCollapsed && this.element.contains(selection?.anchorNode ?? null);
      if (this.shown && this.#atEnd && !selecting) this.#draw();
    }, REFRESH_MS);
  }

  #draw(): void {
    const { normal, active } = this.emulator.buffer;
    const above = active.type === "alternate" ? withoutBlankEnd(linesOf(normal)) : [];
    const lines = withoutBlankEnd([...above, ...linesOf(active)]).map(({ text }) => tidy(text));
    const { element } = this;
    const count = Math.ceil(lines.length / BLOCK_LINES);
    while (element.children.length > count) element.lastElementChild?.remove();
    for (let n = 0; n < count; n++) {
      const text = `${lines.slice(n * BLOCK_LINES, (n + 1) * BLOCK_LINES).join("\n")}\n`;
      setText(element.children[n] ?? element.appendChild(h("div")), text);
    }
    this.#behind = false;
    this.toEnd();
  }
}
