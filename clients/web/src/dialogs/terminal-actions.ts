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

export function showClose(workspace: Workspace, { host, terminal, address }: Entry): void {
  const submit = async () => {
    const { entries } = workspace;
    const index = entries.findIndex((entry) => entry.address === address);
    await host.client.call("terminal.close", { terminal: terminal.handle });
    if (location.hash !== address) return;
    if (compact.matches) workspace.backToList();
    else workspace.open((entries[index + 1] ?? entries[index - 1])?.address);
  };
  if (terminal.status !== "running") {
    submit().catch(report);
    return;
  }
  const content = [h("p", {}, `This ends “${nameOf(terminal)}” and every program in it.`)];
  showForm({ title: "Close terminal?", content, action: "Close terminal", dangerous: true, submit });
}
