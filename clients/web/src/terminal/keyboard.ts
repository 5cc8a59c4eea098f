import type { Terminal } from "@xterm/xterm";
import type { TerminalStream } from "orca-daemon-client";
import type { Entry } from "../state/workspace.ts";
import { toast } from "../widgets/toast.ts";
import type { Input, Undelivered } from "./undelivered.ts";

/** Past this, a snapshot is quicker to draw than the backlog. */
const MOST_LAG_BYTES = 64 * 1024;

const FOCUS_REPORTS = { focus: "\x1b[I", blur: "\x1b[O" };
const MOUSE_REPORT = "\x1b[<";

/**
 * Carries input to the terminal. It uses `terminal.send` rather than binary frames, because only a call
 * tells whether the input arrived.
 */
export class Keyboard {
  /** Lets the key row's Ctrl act on what is typed next. */
  modify: (text: string) => string = (text) => text;
  #scrolling = false;

  constructor(
    private readonly entry: () => Entry,
    private readonly emulator: Terminal,
    private readonly stream: TerminalStream,
    private readonly undelivered: Undelivered,
  ) {
    emulator.onData((text) => this.#take(text));
    emulator.onBinary((bytes) => this.#legacyMouse(bytes));
    emulator.attachCustomKeyEventHandler((event) => this.#passes(event));
    for (const [event, text] of Object.entries(FOCUS_REPORTS)) {
      emulator.textarea?.addEventListener(event, () => emulator.modes.sendFocusMode && this.#gesture(text));
    }
    emulator.element?.addEventListener("paste", (event) => this.#paste(event), { capture: true });
  }

  /** Send input that must not get lost. */
  type(input: Input): void {
    this.send(input).catch((error) => this.undelivered.hold(this.entry(), input, error));
  }

  async send(input: Input): Promise<void> {
    this.emulator.scrollToBottom();
    const { offset, warnings } = await this.stream.send(input);
    warnings.forEach(toast);
    // Someone who types wants the present, and a flood can leave megabytes between it and the screen.
    if (offset - (this.stream.offset ?? offset) > MOST_LAG_BYTES) this.stream.skipAhead();
  }

  /** Scroll a full-screen program. xterm.js turns the event into whatever the program asked for. */
  turnWheel(event: WheelEvent): void {
    this.#scrolling = true;
    this.emulator.element?.dispatchEvent(event);
    this.#scrolling = false;
  }

  #take(text: string): void {
    // xterm.js also reports the focus whenever a program, or a replay, turns reports on. That is an answer.
    if (Object.values(FOCUS_REPORTS).includes(text)) return;
    if (this.#scrolling || text.startsWith(MOUSE_REPORT)) this.#gesture(text);
    else this.#typeText(this.modify(text));
  }

  /** Ctrl-C has to get past a paste that the program is not reading. */
  #typeText(text: string): void {
    this.type(text === "\x03" ? { interrupt: true } : { text });
  }

  /** xterm.js sends Shift+Enter as Enter. The daemon knows whether the program can tell them apart. */
  #passes(event: KeyboardEvent): boolean {
    if (event.key !== "Enter" || !event.shiftKey || event.altKey || event.isComposing) return true;
    event.preventDefault();
    if (event.type === "keydown" && !this.emulator.options.disableStdin) this.type({ keys: ["S-Enter"] });
    return false;
  }

  /** Past column 95, the oldest mouse encoding is not UTF-8, and only a binary frame can carry it. */
  #legacyMouse(report: string): void {
    const bytes = Uint8Array.from(report, (byte) => byte.charCodeAt(0));
    if (bytes.every((byte) => byte < 0x80)) this.#gesture(report);
    else if (this.entry().host.connected && !this.#scrolling) this.stream.write(bytes);
  }

  /** Pointing is not typing: it does not claim the size, and one that failed would be wrong if sent later. */
  #gesture(text: string): void {
    const { host, terminal } = this.entry();
    if (this.emulator.options.disableStdin) return;
    host.client.call("terminal.send", { terminal: terminal.handle, text }).catch(() => {});
  }

  /** The daemon brackets a paste, and makes sure that its text cannot end the brackets early. */
  #paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const paste = event.clipboardData?.getData("text/plain");
    if (paste && !this.emulator.options.disableStdin) this.type({ paste });
  }
}
