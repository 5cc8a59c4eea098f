import { Connection } from "./connection.js";
import { OrcaError } from "./errors.js";
import type { Status } from "./generated.js";
import { diagnose } from "./http.js";
import { openSocket } from "./socket.js";

export type ClientState =
  | { name: "connecting" }
  | { name: "connected"; status: Status }
  /** The client keeps trying. */
  | { name: "reconnecting"; error: OrcaError }
  /** For good: after `close()`, or with the code `unauthorized` when the token is wrong or revoked. */
  | { name: "closed"; error: OrcaError };

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 5000;
const WAKE_TIMEOUT_MS = 4000;

/** Keeps one connection to a daemon, and replaces it whenever it drops. */
export class Link {
  state: ClientState = { name: "connecting" };
  /** Set exactly while the state is `connected`. */
  connection: Connection | undefined;

  readonly #listeners = new Set<(state: ClientState) => void>();
  readonly #closing = new AbortController();
  readonly #firstAttempt = new Promise((resolve) => this.onState(resolve));
  /** Unlike `connection`, also set during the greeting. */
  #latest: Connection | undefined;
  #retryNow: (() => void) | undefined;

  constructor(
    private readonly url: URL,
    private readonly token: string,
    private readonly heartbeatMs: number,
  ) {
    void this.#run();
  }

  onState(listener: (state: ClientState) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The connection. Only the first attempt is waited for: input must not arrive long after it was given. */
  async ready(): Promise<Connection> {
    await this.#firstAttempt;
    if ("error" in this.state) throw this.state.error;
    return this.connection as Connection;
  }

  wake(): void {
    this.connection?.probe(WAKE_TIMEOUT_MS);
    this.#retryNow?.();
  }

  close(): void {
    this.#enter({ name: "closed", error: new OrcaError("runtime_unavailable", "The client was closed.") });
    this.#closing.abort();
    this.#latest?.close();
    this.#retryNow?.();
  }

  async #run(): Promise<void> {
    let delay = FIRST_RETRY_MS;
    while (!this.#closing.signal.aborted) {
      const started = Date.now();
      const error = await this.#connect();
      this.#enter({ name: error.code === "unauthorized" ? "closed" : "reconnecting", error });
      if (this.state.name === "closed") return;
      // Only a connection that lasted earns a quick retry, so one that drops at once cannot spin.
      if (Date.now() - started > LONGEST_RETRY_MS) delay = FIRST_RETRY_MS;
      await this.#pause(delay * (0.5 + Math.random() / 2));
      delay = Math.min(delay * 1.5, LONGEST_RETRY_MS);
    }
  }

  /** Live through one connection, and return why it ended or never began. */
  async #connect(): Promise<OrcaError> {
    const { signal } = this.#closing;
    const socket = await openSocket(this.url, this.token, signal).catch(() => undefined);
    if (!socket) return diagnose(this.url, this.token, signal);
    const connection = new Connection(socket, this.heartbeatMs);
    this.#latest = connection;
    if (signal.aborted) connection.close();
    try {
      // Asked anew each time, since the daemon that answers now may be another version.
      const status = await connection.call("status.get", {});
      connection.capabilities = status.capabilities;
      this.#enter({ name: "connected", status }, connection);
    } catch (error) {
      if (connection.open) {
        connection.close();
        return error as OrcaError;
      }
    }
    return connection.closed;
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#retryNow = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #enter(state: ClientState, connection?: Connection): void {
    if (this.state.name === "closed") return;
    this.state = state;
    this.connection = connection;
    // Each in a task of its own, so that a listener that throws cannot stop the reconnecting.
    for (const listener of this.#listeners) {
      queueMicrotask(() => this.#listeners.has(listener) && listener(state));
    }
  }
}
