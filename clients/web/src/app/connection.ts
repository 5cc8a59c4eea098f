import type { Host } from "../state/host.ts";
import { button } from "../widgets/controls.ts";
import { assign, h, setText } from "../widgets/dom.ts";

const LABELS = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  closed: "Access revoked",
};

export function showConnection(element: HTMLElement, host: Host): void {
  const { name } = host.client.state;
  assign(element, { className: `connection ${name}` });
  setText(element, LABELS[name]);
}

/** Why a host is out of reach, in plain words. Empty while it is not. */
export function troubleOf({ client: { state }, environment }: Host): string {
  if (!("error" in state)) return "";
  if (environment === undefined) return state.error.message;
  if (state.name === "closed")
    return `${environment} has revoked this machine. Add it again with a new code.`;
  const unreachable = ["runtime_unavailable", "outcome_unknown"].includes(state.error.code);
  return unreachable ? `Cannot reach ${environment}. Is it on, and its daemon running?` : state.error.message;
}

/** Says, across the top of the app, why the host in view is out of reach. */
export class ConnectionNotice {
  readonly #text = h("span");
  readonly #retry = button("Retry now", () => this.#host?.client.wake());
  readonly element = h("div", { className: "notice warning", role: "alert" }, this.#text, this.#retry);
  #host: Host | undefined;

  update(host: Host): void {
    this.#host = host;
    const { state } = host.client;
    assign(this.element, { hidden: !("error" in state) });
    assign(this.#retry, { hidden: state.name === "closed" });
    setText(this.#text, "error" in state ? `${LABELS[state.name]} ${troubleOf(host)}` : "");
  }
}
