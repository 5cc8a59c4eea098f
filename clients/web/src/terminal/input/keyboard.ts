import type { Terminal } from "@xterm/xterm";
import { Signal } from "../../state/signal.ts";
import type { Input } from "./input.ts";
import { KeyNames } from "./key-names.ts";

/** Turns what is typed, pressed or pasted into input. */
export class Keyboard {
  readonly controlChanged = new Signal();
  readonly #names: KeyNames;
  #control = false;

  constructor(
    private readonly emulator: Terminal,
    private readonly deliver: (input: Input) => void,
  ) {
    this.#names = new KeyNames(emulator);
    emulator.attachCustomKeyEventHandler((event) => this.#passes(event));
    emulator.element?.addEventListener("paste", (event) => this.#paste(event), { capture: true });
  }

  /** The key row's Ctrl. It acts on the next key, and any input lets it go. */
  get control(): boolean {
    return this.#control;
  }

  set control(down: boolean) {
    if (down !== this.#control) this.controlChanged.raise();
    this.#control = down;
  }

  send(input: Input): void {
    this.control = false;
    if (!this.emulator.options.disableStdin) this.deliver(input);
  }

  /** Press a key that `terminal.send` has a name for. */
  press(key: string): void {
    const name = this.control && !key.startsWith("C-") ? `C-${key}` : key;
    // Ctrl-C has to get past a paste that the program is not reading.
    this.send(/^C-c$/i.test(name) ? { interrupt: true } : { keys: [name] });
  }

  type(text: string): void {
    if (this.control && /^[ -~]$/.test(text)) this.press(text);
    else this.send(text === "\x03" ? { interrupt: true } : { text });
  }

  #passes(event: KeyboardEvent): boolean {
    // With no program to take it, Tab moves the focus on.
    if (this.emulator.options.disableStdin) return event.key !== "Tab";
    const name = event.type === "keydown" && this.#names.of(event);
    if (!name) return true;
    event.preventDefault();
    this.emulator.clearSelection();
    this.press(name);
    return false;
  }

  /** The daemon brackets a paste, and makes sure that its text cannot end the brackets early. */
  #paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const paste = event.clipboardData?.getData("text/plain");
    if (paste) this.send({ paste });
  }
}
