import type { OrcaError } from "orca-daemon-client";
import { randomId } from "./random-id.ts";
import { Signal } from "./signal.ts";
import { load, store } from "./storage.ts";
import type { Entry, Workspace } from "./workspace.ts";

export interface FirstPrompt {
  address: string;
  text: string;
  id: string;
  /** Why it is no longer sent by itself. */
  problem?: string;
}

const KEY = "first-prompts";
const PASSING = ["outcome_unknown", "runtime_unavailable"];

/**
 * The prompts that new agents have yet to get. An agent may first ask whether to trust its folder, and the
 * daemon types nothing into a dialog, so a prompt waits here until that is answered.
 */
export class FirstPrompts {
  readonly changed = new Signal();
  // After a reload the conversation may have moved on, so the user decides.
  #all: FirstPrompt[] = (load<FirstPrompt[]>(KEY, sessionStorage) ?? []).map((prompt) => ({
    problem: "The page was reloaded meanwhile.",
    ...prompt,
  }));
  readonly #sending = new Set<FirstPrompt>();

  constructor(private readonly workspace: Workspace) {
    workspace.changed.follow(() => this.#sendAll());
  }

  /** Those that are held up by a dialog or a problem. The others are on their way. */
  get held(): FirstPrompt[] {
    return this.#all.filter((prompt) => prompt.problem || isBlocked(this.workspace.find(prompt.address)));
  }

  add(address: string, text: string): void {
    this.#set([...this.#all, { address, text, id: randomId() }]);
  }

  retry(prompt: FirstPrompt): void {
    prompt.problem = undefined;
    this.#set(this.#all);
  }

  remove(prompt: FirstPrompt): void {
    this.#set(this.#all.filter((other) => other !== prompt));
  }

  #set(all: FirstPrompt[]): void {
    this.#all = all;
    store(KEY, all, sessionStorage);
    this.changed.raise();
    this.#sendAll();
  }

  #sendAll(): void {
    for (const prompt of this.#all) {
      const entry = this.workspace.find(prompt.address);
      if (entry?.host.connected && !prompt.problem && !this.#sending.has(prompt) && !isBlocked(entry)) {
        void this.#send(prompt, entry);
      }
    }
    if (this.#all.length) this.changed.raise();
  }

  async #send(prompt: FirstPrompt, entry: Entry): Promise<void> {
    this.#sending.add(prompt);
    const submitted = await submit(prompt, entry);
    this.#sending.delete(prompt);
    if (submitted) this.remove(prompt);
    // Otherwise the terminal's next change brings another try.
    else if (prompt.problem || this.workspace.find(prompt.address)?.terminal !== entry.terminal)
      this.#set(this.#all);
  }
}

/** Sets the prompt's `problem` unless trying again may help. */
async function submit(prompt: FirstPrompt, { host, terminal }: Entry): Promise<boolean> {
  try {
    const params = { terminal: terminal.handle, text: prompt.text, clientMutationId: prompt.id };
    const { submitted, reason, warnings } = await host.client.call("terminal.prompt", params);
    if (submitted) return true;
    prompt.id = randomId();
    const cause = reason === "exited" ? "The program has ended." : "The program did not become ready.";
    if (reason !== "blocked" || warnings.length) prompt.problem = warnings.join(" ") || cause;
  } catch (error) {
    const { code, data, message } = error as OrcaError;
    if (PASSING.includes(code) || data.reason === "blocked") return false;
    prompt.problem = data.reason === "no_program" ? "The agent is not running." : message;
  }
  return false;
}

function isBlocked(entry: Entry | undefined): boolean {
  return entry?.terminal.program?.state === "blocked";
}
