import type { Match } from "orca-daemon-client";
import { nameOf } from "../../state/labels.ts";
import type { Entry } from "../../state/workspace.ts";
import { showDialog } from "../../widgets/dialog.ts";
import { h } from "../../widgets/dom.ts";

const LINES_AROUND = 100;

/** Show text that the pane cannot scroll to: it was cleared, is in the log, or is under a full-screen program. */
export function showExcerpt(title: string, ...content: (Node | string)[]): void {
  showDialog(title, "wide text", h("pre", { tabIndex: 0, autofocus: true }, ...content));
}

export async function showAround({ host, terminal }: Entry, { line, cursor }: Match): Promise<void> {
  let [before, after]: [string[], string[]] = [[], []];
  if (cursor !== null) {
    const read = async (cursor: number, limit: number) =>
      (await host.client.call("terminal.read", { terminal: terminal.handle, cursor, limit })).lines;
    const wanted = Math.min(cursor, LINES_AROUND);
    const [earlier, later] = await Promise.all([
      read(cursor - wanted, wanted + 1),
      read(cursor, LINES_AROUND),
    ]);
    // Cursors can skip numbers, so the first read may have run past the line.
    before = earlier.slice(0, Math.max(0, earlier.lastIndexOf(line)));
    after = later.slice(1);
  }
  const mark = h("mark", {}, line);
  showExcerpt(nameOf(terminal), [...before, ""].join("\n"), mark, ["", ...after].join("\n"));
  mark.scrollIntoView({ block: "center" });
}
