// Shows the daemon's pushes, and opens a terminal when its notification is tapped. It caches and intercepts
// nothing. A notification's `data` is its terminal's address in the page, and empty for a test.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, terminal } = event.data.json();
  const address = terminal ? `#terminal=${encodeURIComponent(terminal)}` : "";
  // A later one about the same terminal replaces the earlier, and sounds again.
  const options = { body, data: address, tag: address || "test", renotify: true, icon: "icon.png" };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});

async function show(address) {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const page = windows.find(({ url }) => url.split(/[?#]/)[0] === self.registration.scope);
  if (!page) return self.clients.openWindow(`./${address}`);
  if (address) page.postMessage(address);
  return page.focus();
}
