import { fromWire, OrcaError, type WireError } from "./errors.js";
import type { Methods, Notifications } from "./generated.js";
import * as wire from "./wire.js";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

export type Notification =
  | {
      [N in Exclude<keyof Notifications, "terminal.output">]: { method: N; params: Notifications[N] };
    }[Exclude<keyof Notifications, "terminal.output">]
  | { method: "terminal.output"; params: wire.OutputFrame };

interface Reply {
  id: number;
  result?: unknown;
  error?: WireError;
}

const CLOSE_REASONS: Record<number, [code: string, message: string]> = {
  [wire.CLOSE_REVOKED]: ["unauthorized", "This device's access was revoked."],
  [wire.CLOSE_RESTARTING]: ["runtime_unavailable", "The daemon stopped or is restarting."],
  [wire.CLOSE_NO_HEARTBEAT]: ["runtime_unavailable", "The connection stopped answering."],
};

const encoder = new TextEncoder();

/** JSON-RPC over one open WebSocket. Subscription ids mean nothing outside it. */
export class Connection {
  /** Resolves with the reason once the connection is over. */
  readonly closed: Promise<OrcaError>;
  /** Who gets notifications: by their subscription, or by their method if they have none. */
  readonly routes = new Map<number | string, (notification: Notification) => void>();
  /** What the daemon at the other end can do, once it has said. */
  capabilities: readonly string[] = [];

  readonly #socket: WebSocket;
  readonly #pending = new Map<number, (reply: Reply | OrcaError) => void>();
  readonly #heartbeat: ReturnType<typeof setInterval>;
  #resolveClosed!: (reason: OrcaError) => void;
  #reason: OrcaError | undefined;
  #lastId = 0;
  #heard = true;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(socket: WebSocket, heartbeatMs: number) {
    this.#socket = socket;
    this.closed = new Promise((resolve) => {
      this.#resolveClosed = resolve;
    });
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => this.close(code);
    this.#heartbeat = setInterval(() => {
      if (!this.#heard) this.probe(heartbeatMs);
      this.#heard = false;
    }, heartbeatMs);
  }

  /** `onResult` runs before the next message is handled, which code after an `await` may not. */
  call<M extends Method>(
    method: M,
    params: Params<M>,
    onResult?: (result: Result<M>) => void,
  ): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
      this.#pending.set(id, (reply) => {
        if (reply instanceof OrcaError) return reject(reply);
        if (reply.error) return reject(fromWire(reply.error));
        onResult?.(reply.result as Result<M>);
        resolve(reply.result as Result<M>);
      });
    });
  }

  /** Send a call that needs no answer, and that no longer matters once the connection has gone. */
  notify<M extends Method>(method: M, params: Params<M>): void {
    if (this.open) this.send(JSON.stringify({ jsonrpc: "2.0", method, params }));
  }

  send(message: string | Uint8Array<ArrayBuffer>): void {
    if (!this.open) throw this.#reason ?? new OrcaError("runtime_unavailable", "The connection is closing.");
    // The daemon could only answer this by closing the socket, and every stream with it.
    if ((typeof message === "string" ? encoder.encode(message) : message).length > wire.MAX_MESSAGE_BYTES) {
      throw new OrcaError("limit_exceeded", "A message may be at most 4 MiB. Send it in parts.");
    }
    this.#socket.send(message);
  }

  get open(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  /** Close unless something arrives in time. A browser cannot send a ping, so this is a cheap call. */
  probe(timeoutMs: number): void {
    this.#deadline ??= setTimeout(() => this.close(wire.CLOSE_NO_HEARTBEAT), timeoutMs);
    this.call("status.get", {}).catch(() => {});
  }

  close(code = 1000): void {
    if (this.#reason) return;
    const [ours, message] = CLOSE_REASONS[code] ?? ["runtime_unavailable", "The connection dropped."];
    this.#reason = new OrcaError(ours, message);
    clearInterval(this.#heartbeat);
    clearTimeout(this.#deadline);
    this.#socket.onmessage = null;
    this.#socket.close();
    const unknown = new OrcaError("outcome_unknown", `${message} The call may or may not have taken effect.`);
    for (const settle of this.#pending.values()) settle(unknown);
    this.#pending.clear();
    this.#resolveClosed(this.#reason);
  }

  #receive(data: string | ArrayBuffer): void {
    this.#heard = true;
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    const message: Reply | Notification =
      typeof data === "string"
        ? JSON.parse(data)
        : { method: "terminal.output", params: wire.decodeOutput(data) };
    if ("method" in message) {
      this.routes.get((message.params as { subscription?: number })?.subscription ?? message.method)?.(
        message,
      );
    } else {
      this.#pending.get(message.id)?.(message);
      this.#pending.delete(message.id);
    }
  }
}
