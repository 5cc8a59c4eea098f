import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A loopback link to the daemon that a test can cut, or leave open but silent. */
export async function unreliableLink(t, daemonUrl) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(new URL(daemonUrl).port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const each = (action) => () => {
    for (const socket of sockets) socket[action]();
  };
  const stop = () => {
    server.close();
    each("destroy")();
  };
  t.after(stop);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: each("destroy"),
    silence: each("unpipe"),
    stop,
  };
}
