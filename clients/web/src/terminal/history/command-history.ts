import type { Command } from "orca-daemon-client";
import type { Entry } from "../../state/workspace.ts";

/** A terminal's commands, and the one that the user has gone to. */
export class CommandHistory {
  /** Oldest first. */
  commands: Command[] = [];
  /** Why some may be missing. */
  warnings: string[] = [];
  current: number | undefined;
  #fetchedFor: string | undefined;
  #fetching = Promise.resolve();

  constructor(private readonly entry: () => Entry) {}

  /** Fetch the list if a command has started or ended since it was last fetched. */
  refresh(): Promise<void> {
    const { host, terminal } = this.entry();
    const newest = `${terminal.lastCommand?.id} ${terminal.lastCommand?.running}`;
    if (newest === this.#fetchedFor) return this.#fetching;
    this.#fetchedFor = newest;
    this.#fetching = host.client.call("terminal.commands", { terminal: terminal.handle }).then(
      ({ commands, warnings }) => {
        if (newest === this.#fetchedFor) Object.assign(this, { commands, warnings });
      },
      (error) => {
        this.#fetchedFor = undefined;
        throw error;
      },
    );
    return this.#fetching;
  }

  /** The command before or after the current one. After the newest there is none: that is the prompt. */
  neighbour(direction: 1 | -1): Command | undefined {
    const index = this.commands.findIndex(({ id }) => id === this.current);
    return this.commands[Math.max(0, (index < 0 ? this.commands.length : index) + direction)];
  }

  async outputOf({ id }: Command): Promise<{ text: string; whole: boolean }> {
    const { host, terminal } = this.entry();
    const read = await host.client.call("terminal.read", { terminal: terminal.handle, command: id });
    return { text: read.lines.join("\n"), whole: !read.truncated && !read.limited };
  }
}
