import type { Inbox, Item } from "../state/inbox.ts";
import { nameOf } from "../state/labels.ts";
import type { Need } from "../state/needs.ts";
import { preferences } from "../state/preferences.ts";
import { isPresent } from "../state/presence.ts";
import { runningWorker, startWorker } from "../state/worker.ts";
import type { Workspace } from "../state/workspace.ts";
import { compact } from "./layout.ts";

/** As the daemon words its pushes. */
const HEADLINES: Partial<Record<Need["kind"], string>> = {
  blocked: " needs you",
  done: " is done",
  error: " has an error",
  failed: " failed",
};

/** Notify of news while the page is open, and take back what has been dealt with. Returns a way to stop. */
export function announceNews(workspace: Workspace, inbox: Inbox): () => void {
  navigator.serviceWorker?.addEventListener("message", ({ data }) => {
    for (const dialog of document.querySelectorAll<HTMLDialogElement>("dialog.exchange")) dialog.close();
    workspace.open(data);
  });
  inbox.onNews = (item) => {
    const { address, host } = item.entry;
    const { selected, splits } = workspace;
    const onShow = compact.matches
      ? selected?.address === address
      : splits.tiles.some((tile) => tile.address === address);
    // The daemon pushes the news of its own terminals, except for a bell.
    const pushed = preferences.push && host.environment === undefined && item.need.kind !== "bell";
    if (preferences.notifications && !pushed && !(onShow && isPresent())) notify(item).catch(console.warn);
  };
  const dealtWith = (address: string) => workspace.find(address)?.host.connected && !inbox.has(address);
  const stop = inbox.changed.follow(() => {
    if (preferences.notifications || preferences.push) withdraw(dealtWith).catch(console.warn);
  });
  return () => {
    stop();
    withdraw(() => true).catch(console.warn);
  };
}

async function notify({ entry: { host, terminal, address }, need }: Item): Promise<void> {
  const title = nameOf(terminal) + (HEADLINES[need.kind] ?? "");
  const body = [need.text, host.environment && `On ${host.environment}`].filter(Boolean).join("\n");
  await (await startWorker()).showNotification(title, {
    body,
    tag: address,
    data: address,
    icon: "icon.png",
  });
}

async function withdraw(isOver: (address: string) => unknown): Promise<void> {
  for (const shown of (await (await runningWorker())?.getNotifications()) ?? []) {
    if (isOver(shown.data ?? "")) shown.close();
  }
}
