import { endingOf } from "../state/labels.ts";
import type { Entry } from "../state/workspace.ts";
import { button } from "../widgets/controls.ts";
import { h, setText } from "../widgets/dom.ts";
import { report, toast } from "../widgets/toast.ts";

const RESTART = "terminal.restart.v1";

/** Says why a pane shows nothing new, and offers to run an ended terminal again. */
export class Ending {
  readonly #text = h("span", { role: "status" });
  readonly #resume = button("Resume", () => this.#restart(true), "primary");
  readonly #again = button("Restart", () => this.#restart(false));
  readonly #close: HTMLButtonElement;
  readonly element: HTMLElement;
  #restarting = false;

  constructor(
    private readonly entry: () => Entry,
    close: () => void,
    private readonly onRestart: () => void,
  ) {
    this.#close = button("Close", close);
    this.#resume.title = "Continue the agent's conversation";
    this.element = h(
      "div",
      { className: "notice ending" },
      this.#text,
      this.#resume,
      this.#again,
      this.#close,
    );
  }

  /** `failure` says why the output of a running terminal has stopped. */
  update(failure: string): void {
    const { host, terminal } = this.entry();
    const running = terminal.status === "running";
    this.element.hidden = running && !failure;
    setText(this.#text, running ? failure : endingOf(terminal));
    this.#close.hidden = !host.canControl;
    this.#again.hidden = running || !host.canControl || !host.has(RESTART);
    this.#again.title = terminal.restartable ? "Run it again" : "Start a shell in its last folder";
    this.#resume.hidden = this.#again.hidden || !terminal.resumable;
  }

  async #restart(resume: boolean): Promise<void> {
    if (this.#restarting) return;
    this.#restarting = true;
    const { host, terminal } = this.entry();
    try {
      const { warnings } = await host.client.call("terminal.restart", { terminal: terminal.handle, resume });
      for (const warning of warnings) toast(warning);
      this.onRestart();
    } catch (error) {
      report(error);
    }
    this.#restarting = false;
  }
}
