// Web Push: the browser's subscription, and the daemon's copy of it.

import type { PushKeys } from "orca-daemon-client";
import type { Host } from "./host.ts";
import { prefer, preferences } from "./preferences.ts";
import { allowNotifications, runningWorker, startWorker, UNTRUSTED } from "./worker.ts";

let renewing: Promise<void> | undefined; // the check that follows a connection

export async function turnPushOn(host: Host): Promise<void> {
  await allowNotifications();
  await subscribe(host);
  prefer({ push: true });
}

export async function turnPushOff(host: Host): Promise<void> {
  await renewing; // which might otherwise subscribe again afterwards
  await host.client.call("push.unsubscribe");
  await forgetSubscription();
}

/**
 * A browser may replace its subscription at any time, so it is compared with the daemon's at each connection.
 * Returns a function for when this device has been revoked.
 */
export function keepPushes(host: Host): () => void {
  host.client.onState(({ name }) => {
    if (name !== "connected" || !preferences.push) return;
    if (globalThis.Notification?.permission === "granted") renewing = subscribe(host).catch(console.warn);
    else turnPushOff(host).catch(console.warn);
  });
  return () => void (preferences.push && forgetSubscription().catch(console.warn));
}

async function forgetSubscription(): Promise<void> {
  prefer({ push: false });
  await (await (await runningWorker())?.pushManager?.getSubscription())?.unsubscribe();
}

async function subscribe({ client }: Host): Promise<void> {
  const { pushManager } = await startWorker();
  if (!pushManager) throw new Error(UNTRUSTED);
  const { publicKey, endpoint } = await client.call("push.show");
  const existing = await pushManager.getSubscription();
  if (existing && existing.endpoint === endpoint) return;
  // It may be tied to the key of an earlier pairing, or its service may have ended it.
  await existing?.unsubscribe();
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })
    .catch((error) =>
      Promise.reject(new Error(`This browser could not subscribe to pushes: ${error.message}`)),
    );
  const keys = subscription.toJSON().keys as unknown as PushKeys;
  await client.call("push.subscribe", { endpoint: subscription.endpoint, keys });
}
