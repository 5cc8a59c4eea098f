import type { Terminal } from "@xterm/xterm";
import type { TerminalStream } from "orca-daemon-client";
import type { Entry } from "../state/workspace.ts";
import { report, toast } from "../widgets/toast.ts";
import type { Input, Undelivered } from "./undelivered.ts";

/** About a fifth of a second of parsing for the slowest output. */
const MOST_LAG_BYTES = 256 * 1024;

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
    emulator.onBinary((bytes) => {
      if (entry().host.connected) stream.write(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
    });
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
    else this.type({ text: this.modify(text) });
  }

  /** Pointing is not typing: it does not claim the size, and would be wrong if it were sent later. */
  #gesture(text: string): void {
    const { host, terminal } = this.entry();
    if (!host.connected || this.emulator.options.disableStdin) return;
    host.client.call("terminal.send", { terminal: terminal.handle, text }).catch(report);
  }

  /** The daemon brackets a paste, and makes sure that its text cannot end the brackets early. */
  #paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const paste = event.clipboardData?.getData("text/plain");
    if (paste && !this.emulator.options.disableStdin) this.type({ paste });
  }
}
