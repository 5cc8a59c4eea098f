import { nameOf, wantsAttention } from "../state/labels.ts";
import { preferences } from "../state/preferences.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { PRODUCT } from "./product.ts";

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

let worker: Promise<ServiceWorkerRegistration> | undefined;

function startWorker(): Promise<ServiceWorkerRegistration> {
  if (!worker) {
    // The page's policy takes a script's address only from here, and this knows only one.
    const rules = { createScriptURL: (_: string) => "worker.js" };
    const policy = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("worker", rules);
    worker = navigator.serviceWorker
      .register(policy.createScriptURL(""))
      .then(() => navigator.serviceWorker.ready);
  }
  return worker;
}

/** Ask for permission, and throw the reason if notifications cannot be had. */
export async function allowNotifications(): Promise<void> {
  const untrusted = new Error(
    "Notifications need a certificate that this device trusts. On an iPhone, also add the app to the home screen.",
  );
  if (!("Notification" in window && "serviceWorker" in navigator)) throw untrusted;
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks notifications for this site. Allow them in its site settings.");
  }
  await startWorker().catch(() => Promise.reject(untrusted));
}

async function notify({ host, terminal, address }: Entry): Promise<void> {
  const registration = await startWorker();
  const options = { body: `Needs attention on ${host.name}`, tag: address, data: address, icon: "icon.png" };
  await registration.showNotification(nameOf(terminal), options);
}

/** Count the terminals that want attention in the title and on the app's icon, and announce new ones. */
export function watchAttention(workspace: Workspace): () => void {
  navigator.serviceWorker?.addEventListener("message", ({ data }) => workspace.open(data));
  let wanted = new Map<string, boolean>();
  let badge = 0;
  return workspace.changed.follow(() => {
    const { entries, selected } = workspace;
    const waiting = entries.filter((entry) => wantsAttention(entry.terminal));
    const knownHosts = new Set(entries.filter((entry) => wanted.has(entry.address)).map(({ host }) => host));
    for (const entry of waiting) {
      // A host's first list is no news, and neither is the terminal that the user is looking at.
      const news = knownHosts.has(entry.host) && !wanted.get(entry.address);
      const watched = document.hasFocus() && entry.address === selected?.address;
      if (preferences.notifications && news && !watched) notify(entry).catch(console.warn);
    }
    wanted = new Map(entries.map((entry) => [entry.address, wantsAttention(entry.terminal)]));
    const count = waiting.length ? `(${waiting.length}) ` : "";
    document.title = count + (selected ? `${nameOf(selected.terminal)} · ${PRODUCT}` : PRODUCT);
    if (badge !== waiting.length) navigator.setAppBadge?.(waiting.length).catch(console.warn);
    badge = waiting.length;
  });
}
