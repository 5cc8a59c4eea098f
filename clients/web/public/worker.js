// Phones show notifications only through a service worker. This one caches and intercepts nothing.

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});

async function show(hash) {
  const [page] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return self.clients.openWindow(`./${hash}`);
  page.postMessage(hash);
  return page.focus();
}
