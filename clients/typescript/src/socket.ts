/// <reference path="./ws.d.ts" />

import { unreachable } from "./http.js";
import { SUBPROTOCOL, TOKEN_SUBPROTOCOL_PREFIX } from "./wire.js";

const OPEN_TIMEOUT_MS = 15_000;

/** Open a WebSocket to the HTTP address `url`. */
export async function openSocket(url: URL, token: string, signal: AbortSignal): Promise<WebSocket> {
  // Node.js has a global WebSocket only from version 22.
  const Socket = globalThis.WebSocket ?? (await import("ws")).default;
  signal.throwIfAborted();
  const socket = new Socket(url.href.replace(/^http/, "ws"), [SUBPROTOCOL, TOKEN_SUBPROTOCOL_PREFIX + token]);
  socket.binaryType = "arraybuffer";
  const giveUp = () => socket.close();
  const timer = setTimeout(giveUp, OPEN_TIMEOUT_MS);
  signal.addEventListener("abort", giveUp);
  try {
    return await new Promise((resolve, reject) => {
      socket.onopen = () => resolve(socket);
      socket.onerror = socket.onclose = () => reject(unreachable(url));
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
  }
}
