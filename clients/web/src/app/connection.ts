import type { Host } from "../state/host.ts";
import { button } from "../widgets/controls.ts";
import { h, setText } from "../widgets/dom.ts";

const LABELS = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  closed: "Access revoked",
};

export function showConnection(element: HTMLElement, host: Host): void {
  const { name } = host.client.state;
  element.className = `connection ${name}`;
  setText(element, LABELS[name]);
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
    this.element.hidden = !("error" in state);
    this.#retry.hidden = state.name === "closed";
    setText(this.#text, "error" in state ? `${LABELS[state.name]} ${state.error.message}` : "");
  }
}
