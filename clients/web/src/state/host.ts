import { type Changed, OrcaClient, type Status, type Terminal } from "orca-daemon-client";
import { DAEMON_URL } from "./credentials.ts";

interface HostListener {
  onState(host: Host): void;
  /** `change` is absent when the whole list was fetched. */
  onTerminals(host: Host, change?: Changed): void;
}

/** The daemon that served the page, or one of its saved environments. */
export class Host {
  readonly client: OrcaClient;
  /** Both stay as last known while the host is out of reach, and are undefined until it first answers. */
  status: Status | undefined;
  terminals: ReadonlyMap<string, Terminal> | undefined;

  constructor(
    token: string,
    readonly environment: string | undefined,
    listener: HostListener,
  ) {
    this.client = new OrcaClient({ url: DAEMON_URL, token, environment });
    this.client.onState((state) => {
      if (state.name === "connected") this.status = state.status;
      listener.onState(this);
    });
    this.client.onTerminals((terminals, change) => {
      this.terminals = terminals;
      listener.onTerminals(this, change);
    });
  }

  get name(): string {
    return this.environment ?? this.status?.hostname ?? "This machine";
  }

  get connected(): boolean {
    return this.client.state.name === "connected";
  }

  get isOwner(): boolean {
    return this.status?.scope === "owner";
  }

  get canControl(): boolean {
    return this.isOwner || this.status?.scope === "control";
  }

  /** An environment may run an older daemon. */
  has(capability: string): boolean {
    return !!this.status?.capabilities.includes(capability);
  }
}
