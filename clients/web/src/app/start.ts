import type { Credentials } from "../state/credentials.ts";
import { Inbox } from "../state/inbox.ts";
import { keepPushes } from "../state/push.ts";
import { Workspace } from "../state/workspace.ts";
import { Undelivered } from "../terminal/undelivered.ts";
import { fill, h } from "../widgets/dom.ts";
import { toasts } from "../widgets/toast.ts";
import { closeRow, commandsOf, openRow } from "./commands.ts";
import { ConnectionNotice } from "./connection.ts";
import { InboxList } from "./inbox-list.ts";
import { compact } from "./layout.ts";
import { lostNotice } from "./lost-notice.ts";
import { announceNews } from "./notifications.ts";
import { promptNotices } from "./prompt-notices.ts";
import { type Commands, listenForShortcuts } from "./shortcuts.ts";
import { sidebar } from "./sidebar.ts";
import { showCount } from "./tab-count.ts";
import { TerminalList } from "./terminal-list.ts";
import { Tiles } from "./tiles.ts";

export function startApp(credentials: Credentials, onRevoked: () => void): void {
  const workspace = new Workspace(credentials);
  const waiting = new Inbox(workspace);
  const commands = (): Commands => commandsOf(workspace, { list, inbox, tiles });

  const undelivered = new Undelivered(workspace);
  const tiles = new Tiles(workspace, undelivered, commands);
  const inbox = new InboxList(workspace, waiting);
  const list = new TerminalList(workspace, {
    open: (address, beside) => openRow(workspace, address, beside),
    close: (row) => closeRow(workspace, row),
  });
  const connection = new ConnectionNotice();
  const notices = h(
    "div",
    { className: "notices" },
    connection.element,
    promptNotices(workspace),
    undelivered.element,
  );
  const root = h(
    "div",
    { className: "app" },
    sidebar(workspace, commands, lostNotice(workspace), inbox.element, list.element),
    h("main", {}, tiles.element, notices),
  );
  fill(document.body, root, toasts);

  const stops = [
    workspace.changed.follow(() => {
      const { selected, local } = workspace;
      root.classList.toggle("watching", !!selected);
      tiles.update();
      connection.update(local.connected && selected ? selected.host : local);
    }),
    workspace.opened.follow(() => tiles.active?.enter()),
    showCount(workspace, waiting),
    announceNews(workspace, waiting),
    keepPushes(workspace.local),
    () => tiles.dispose(),
  ];
  workspace.local.client.onState(({ name }) => {
    if (name !== "closed") return;
    for (const stop of stops) stop();
    for (const host of workspace.hosts) host.client.close();
    onRevoked();
  });
  listenForShortcuts(() => (root.isConnected ? commands() : {}));
  compact.addEventListener("change", workspace.changed.raise);
  for (const event of ["online", "focus", "pageshow"]) addEventListener(event, () => workspace.wake());
  document.addEventListener("visibilitychange", () => document.hidden || workspace.wake());
}
