import type { Host } from "../state/host.ts";
import { assign, h, setText } from "../widgets/dom.ts";
import { showConnection, troubleOf } from "./connection.ts";

/** Stands above the terminals of one host, once there are several. */
export class HostHeading {
  readonly #name = h("span", { className: "name" });
  readonly #hostname = h("span", { className: "name hint" });
  readonly #viewOnly = h("span", { className: "tag" }, "View only");
  readonly #connection = h("span");
  readonly #trouble = h("p", { className: "hint" });
  readonly element = h(
    "div",
    { className: "host" },
    h("h2", {}, this.#name, this.#hostname, this.#connection),
    this.#viewOnly,
    this.#trouble,
  );

  update(host: Host): void {
    const { environment, status, client } = host;
    setText(this.#name, host.name);
    setText(this.#hostname, environment === undefined ? "this machine" : (status?.hostname ?? ""));
    showConnection(this.#connection, host);
    assign(this.#viewOnly, { hidden: !status || host.canControl });
    const trouble = environment === undefined ? "" : troubleOf(host);
    setText(this.#trouble, trouble);
    assign(this.#trouble, {
      hidden: !trouble,
      title: "error" in client.state ? client.state.error.message : "",
    });
  }
}
