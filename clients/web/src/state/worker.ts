// The service worker, public/worker.js, which shows every notification.

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

// The page's policy takes a script's address only from here, and this knows only one.
const RULES = { createScriptURL: (_: string) => "worker.js" };
const policy = typeof trustedTypes === "undefined" ? RULES : trustedTypes.createPolicy("worker", RULES);

export const UNTRUSTED =
  "Notifications need a certificate that this device trusts. On an iPhone, also add the app to the home screen.";

export async function startWorker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register(policy.createScriptURL(""));
  return navigator.serviceWorker.ready;
}

/** The worker, if notifications have ever been turned on here. */
export async function runningWorker(): Promise<ServiceWorkerRegistration | undefined> {
  return navigator.serviceWorker?.getRegistration().catch(() => undefined);
}

/** Ask for permission, and throw the reason if notifications cannot be had. */
export async function allowNotifications(): Promise<void> {
  if (!("Notification" in window && "serviceWorker" in navigator)) throw new Error(UNTRUSTED);
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks notifications for this site. Allow them in its site settings.");
  }
  await startWorker().catch(() => Promise.reject(new Error(UNTRUSTED)));
}
