import type { Terminal } from "@xterm/xterm";
import { MAC } from "../../app/layout.ts";
import type { Entry } from "../../state/workspace.ts";

const FOCUS_REPORTS = { focus: "\x1b[I", blur: "\x1b[O" };
const MOUSE_REPORT = "\x1b[<";
const MIDDLE_BUTTON = 1;
const PROMPT_MARKS = 133;

/** Whether a click is the program's. Shift, or Option on a Mac, keeps it from the program. */
export function goesToProgram(emulator: Terminal, event: MouseEvent): boolean {
  return emulator.modes.mouseTrackingMode !== "none" && !(MAC ? event.altKey : event.shiftKey);
}

/**
 * Tells a program about the mouse and the focus. Pointing is not typing: it does not claim the size, and a
 * report that failed is not kept, because it would be wrong later.
 */
export class Pointer {
  #scrolling = false;

  constructor(
    private readonly entry: () => Entry,
    private readonly emulator: Terminal,
    private readonly writeBytes: (bytes: Uint8Array) => void,
  ) {
    emulator.onBinary((report) => this.#legacyMouse(report));
    for (const [event, text] of Object.entries(FOCUS_REPORTS)) {
      emulator.textarea?.addEventListener(event, () => emulator.modes.sendFocusMode && this.#report(text));
    }

    // A program that was killed could not give the mouse back.
    emulator.parser.registerOscHandler(PROMPT_MARKS, (mark) => {
      if (mark.startsWith("D")) this.#takeMouseBack();
      return false;
    });
    const before = (
      type: "mousedown" | "mouseup" | "auxclick" | "contextmenu" | "wheel",
      act: (event: MouseEvent) => unknown,
    ) => emulator.element?.addEventListener(type, act, { capture: true, passive: false });
    for (const type of ["mousedown", "wheel"] as const)
      before(type, () => this.#unread && this.#takeMouseBack());

    // A click that the program gets must not also open the browser's menu, or paste the selection on Linux.
    before("mouseup", (event) => {
      if (event.button === MIDDLE_BUTTON && goesToProgram(emulator, event)) event.preventDefault();
    });
    for (const type of ["auxclick", "contextmenu"] as const) {
      before(type, (event) => {
        if (!goesToProgram(emulator, event)) return;
        event.preventDefault();
        event.stopPropagation();
      });
    }
  }

  /** Take what xterm.js wants sent if it is a report, and say whether it was. */
  takes(text: string): boolean {
    // xterm.js also reports the focus whenever a program, or a replay, turns reports on. That is an answer.
    if (Object.values(FOCUS_REPORTS).includes(text)) return true;
    if (!this.#scrolling && !text.startsWith(MOUSE_REPORT)) return false;
    this.#report(text);
    return true;
  }

  /** Scroll a full-screen program. xterm.js turns the event into whatever the program asked for. */
  turnWheel(event: WheelEvent): void {
    this.#scrolling = true;
    this.emulator.element?.dispatchEvent(event);
    this.#scrolling = false;
  }

  /** No report can be sent, or only the shell would get it, as stray text on its command line. */
  get #unread(): boolean {
    const { program, lastCommand } = this.entry().terminal;
    return !!this.emulator.options.disableStdin || (program === null && !lastCommand?.running);
  }

  /** xterm.js has no call for this, and an escape sequence of ours could land inside one of the program's. */
  #takeMouseBack(): void {
    const { _core } = this.emulator as unknown as { _core: { coreMouseService: { activeProtocol: string } } };
    if (this.emulator.modes.mouseTrackingMode !== "none") _core.coreMouseService.activeProtocol = "NONE";
  }

  /** Past column 95, the oldest mouse encoding is not UTF-8, and only a binary frame can carry it. */
  #legacyMouse(report: string): void {
    const bytes = Uint8Array.from(report, (byte) => byte.charCodeAt(0));
    if (bytes.every((byte) => byte < 0x80)) this.#report(report);
    else if (this.entry().host.connected && !this.#scrolling && !this.#unread) this.writeBytes(bytes);
  }

  #report(text: string): void {
    const { host, terminal } = this.entry();
    if (!this.#unread) host.client.call("terminal.send", { terminal: terminal.handle, text }).catch(() => {});
  }
}
