import { withCaller } from "./caller.js";
import { requireCapabilities } from "./capabilities.js";
import type { Method, Params, Result } from "./connection.js";
import type { Changed, Terminal } from "./generated.js";
import { HostChanges } from "./host-changes.js";
import { resolve } from "./http.js";
import { type ClientState, Link } from "./link.js";
import { type StreamOptions, TerminalStream } from "./stream.js";
import { TerminalList } from "./terminal-list.js";

export interface ClientOptions {
  /** Such as `http://127.0.0.1:6768`. */
  url: string;
  token: string;
  /** A saved environment of that daemon, to be reached through its relay. */
  environment?: string;
  /** How long a silence may last before the client checks the connection. Default: 10,000. */
  heartbeatMs?: number;
}

type Arguments<M extends Method> = Record<never, never> extends Params<M> ? [Params<M>?] : [Params<M>];

/** A connection to a daemon that comes back by itself until `close()`. */
export class OrcaClient {
  readonly #link: Link;
  /** Unset behind a relay, whose far end is never this machine. */
  readonly #direct: { url: string; token: string } | undefined;
  #list: TerminalList | undefined;
  #hostChanges: HostChanges | undefined;

  constructor({ url, token, environment, heartbeatMs = 10_000 }: ClientOptions) {
    const prefix = environment === undefined ? "" : `environments/${encodeURIComponent(environment)}/`;
    this.#link = new Link(resolve(url, `${prefix}rpc`), token, heartbeatMs);
    this.#direct = environment === undefined ? { url, token } : undefined;
  }

  get state(): ClientState {
    return this.#link.state;
  }

  /** Follow the state. Returns a function that stops following. */
  onState(listener: (state: ClientState) => void): () => void {
    return this.#link.onState(listener);
  }

  /**
   * Call a method. It is never retried: `runtime_unavailable` means that it was not sent, and
   * `outcome_unknown` that it may have taken effect.
   */
  async call<M extends Method>(method: M, ...[params]: Arguments<M>): Promise<Result<M>> {
    const connection = this.#link.connection ?? (await this.#link.ready());
    requireCapabilities(connection.capabilities, method, params ?? {});
    return connection.call(method, withCaller(method, params ?? {}, this.#link.state, this.#direct));
  }

  /** Stream a terminal's output. Give its handle: a title may name another terminal after a reconnection. */
  stream(terminal: string, options: StreamOptions = {}): TerminalStream {
    return new TerminalStream(this.#link, terminal, options);
  }

  /**
   * Follow the list of terminals. `change` is absent when the whole list was fetched, as it is at first
   * and after each reconnection. Returns a function that stops following.
   */
  onTerminals(listener: (terminals: ReadonlyMap<string, Terminal>, change?: Changed) => void): () => void {
    this.#list ??= new TerminalList(this.#link);
    return this.#list.follow(listener);
  }

  /**
   * Hear that the host's `projects`, `settings`, `devices` or `environments` may have changed. `topic` is
   * absent after each reconnection, when any of them may have. Returns a function that stops following.
   */
  onHostChanged(listener: (topic?: string) => void): () => void {
    this.#hostChanges ??= new HostChanges(this.#link);
    return this.#hostChanges.follow(listener);
  }

  /** Check the connection, or retry it, now. Call it when the device wakes or its network changes. */
  wake(): void {
    this.#link.wake();
  }

  close(): void {
    this.#link.close();
  }
}
