import { showNewTerminal } from "../dialogs/new-terminal.ts";
import { showSettings } from "../dialogs/settings.ts";
import type { Credentials } from "../state/credentials.ts";
import { wantsAttention } from "../state/labels.ts";
import { type Entry, Workspace } from "../state/workspace.ts";
import { Pane } from "../terminal/pane.ts";
import { Undelivered } from "../terminal/undelivered.ts";
import { arrange, fill, h } from "../widgets/dom.ts";
import { toasts } from "../widgets/toast.ts";
import { watchAttention } from "./attention.ts";
import { ConnectionNotice } from "./connection.ts";
import { compact } from "./layout.ts";
import { type Commands, listenForShortcuts } from "./shortcuts.ts";
import { Sidebar } from "./sidebar.ts";
import { TerminalList } from "./terminal-list.ts";
import { Welcome } from "./welcome.ts";

export function startApp(credentials: Credentials, onRevoked: () => void): void {
  const workspace = new Workspace(credentials);
  let pane: Pane | undefined;

  const open = (address: string) => {
    workspace.open(address);
    if (address === pane?.entry.address) pane.focus();
  };
  /** Open the nearest terminal in one direction that `fits`, going round the list. */
  const step = (direction: 1 | -1, fits = (_: Entry) => true) => {
    const entries = direction === 1 ? workspace.entries : workspace.entries.reverse();
    const after = entries.findIndex(({ address }) => address === pane?.entry.address) + 1;
    const found = [...entries.slice(after), ...entries.slice(0, after)].find(fits);
    if (found) open(found.address);
  };
  const commands = (): Commands => ({
    ...(workspace.local.canControl && { create: () => showNewTerminal(workspace) }),
    ...(workspace.local.status && { settings: () => showSettings(workspace) }),
    next: () => step(1),
    previous: () => step(-1),
    attention: () => step(1, ({ terminal }) => wantsAttention(terminal)),
    list: () => (compact.matches && pane ? workspace.backToList() : list.focus()),
    ...pane?.commands(),
  });

  const list = new TerminalList(workspace, open);
  const sidebar = new Sidebar(workspace, list, commands);
  const welcome = new Welcome(workspace, commands);
  const connection = new ConnectionNotice();
  const undelivered = new Undelivered(workspace);
  const notices = h("div", { className: "notices" }, connection.element, undelivered.element);
  const root = h("div", { className: "app" });
  fill(document.body, root, toasts);

  const stopAttention = watchAttention(workspace);
  const stopUpdates = workspace.changed.follow(() => {
    const { selected, local } = workspace;
    const switched = selected?.address !== pane?.entry.address || selected?.host !== pane?.entry.host;
    if (switched) {
      pane?.dispose();
      pane = selected && new Pane(workspace, selected, undelivered);
    }
    root.classList.toggle("watching", !!pane);
    arrange(root, [sidebar.element, (pane ?? welcome).element, notices]);
    if (selected) pane?.update(selected);
    sidebar.update();
    welcome.update();
    connection.update(local.connected && selected ? selected.host : local);
    if (switched) {
      pane?.start();
      list.revealSelected();
    }
  });

  workspace.local.client.onState(({ name }) => {
    if (name !== "closed") return;
    stopUpdates();
    stopAttention();
    pane?.dispose();
    for (const host of workspace.hosts) host.client.close();
    onRevoked();
  });
  listenForShortcuts(() => (root.isConnected ? commands() : {}));
  for (const event of ["online", "focus", "pageshow"]) addEventListener(event, () => workspace.wake());
  document.addEventListener("visibilitychange", () => document.hidden || workspace.wake());
}
