import { compact } from "../app/layout.ts";
import { nameOf } from "../state/labels.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { field } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { h } from "../widgets/dom.ts";
import { report } from "../widgets/toast.ts";

export function showRename({ host, terminal }: Entry): void {
  const title = h("input", { value: terminal.title ?? "", autofocus: true, maxLength: 1024 });
  showForm({
    title: "Rename terminal",
    content: [field("Title", title, "Leave it empty to show the title that the program sets.")],
    action: "Rename",
    submit: () =>
      host.client.call("terminal.rename", { terminal: terminal.handle, title: title.value.trim() }),
  });
  title.select();
}

/** `focusNext` is for a caller whose own control goes with the terminal. */
export function showClose(workspace: Workspace, entry: Entry, focusNext?: () => void): void {
  const { host, terminal, address } = entry;
  const { entries, splits } = workspace;
  const index = entries.findIndex((other) => other.address === address);
  const wasActive = splits.active.address === address;
  const submit = () => host.client.call("terminal.close", { terminal: terminal.handle });
  const done = () => {
    focusNext?.();
    if (!wasActive) return;
    if (compact.matches) workspace.backToList();
    else if (splits.active.address !== address) workspace.open(splits.active.address);
    else if (!splits.divided) workspace.open((entries[index + 1] ?? entries[index - 1])?.address);
    else {
      workspace.rearrange(() => splits.remove(splits.active));
      workspace.opened.raise();
    }
  };
  if (terminal.status !== "running") {
    submit().then(done, (error) => error.code === "terminal_not_found" || report(error));
    return;
  }
  const content = [h("p", {}, `This ends “${nameOf(terminal)}” and every program in it.`)];
  showForm({ title: "Close terminal?", content, action: "Close terminal", dangerous: true, submit, done });
}
