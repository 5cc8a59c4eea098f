import type { Device, Pairing, PairingParams } from "orca-daemon-client";
import { followTopic } from "../state/follow-topic.ts";
import type { Host } from "../state/host.ts";
import { scopeLabel } from "../state/labels.ts";
import { newCode, type Reach, reachOf, USUAL_LISTENER, withdrawCode } from "../state/pairing.ts";
import { copy } from "../widgets/clipboard.ts";
import { button, field, literal, options } from "../widgets/controls.ts";
import { fill, h, setText } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { qrCode } from "../widgets/qr-code.ts";
import { toast } from "../widgets/toast.ts";

const EXPOSURE =
  "No other device can reach this daemon yet. Once it listens, now and after restarts, anyone on a network that " +
  "reaches this address can connect, over TLS, and load the sign-in page. 0.0.0.0 means every network that this " +
  "machine joins. Only a device that you pair gets further, and one that may type has a shell here, as you.";

/** Makes a pairing code. If no device can reach the daemon, it says what listening exposes, and turns that on. */
export class PairingForm {
  readonly element: HTMLFormElement;
  readonly #name = h("input", { placeholder: "Optional", maxLength: 64 });
  readonly #scope = h(
    "select",
    {},
    ...options(["control", "view"].map((scope) => [scope, scopeLabel(scope)])),
  );
  readonly #address = literal(h("input", { value: USUAL_LISTENER }));
  readonly #consent = h(
    "div",
    { className: "consent", hidden: true },
    h("p", {}, EXPOSURE),
    field("Listen on", this.#address),
  );
  readonly #submit = h("button", { className: "primary", hidden: true });
  readonly #reached = h("span", { className: "hint" });
  readonly #turnOff = button("Turn off", () => this.#attempt(() => this.#stopListening()), "quiet");
  readonly #offer = h("div", { className: "offer" });
  readonly #problem = problemLine();
  #reach: Reach | undefined;
  #known = new Set<string>();
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly host: Host,
    closed: AbortSignal,
  ) {
    this.#turnOff.hidden = true;
    this.element = h(
      "form",
      { className: "pairing" },
      h(
        "div",
        { className: "inline" },
        field("Device name", this.#name),
        field("A new device may", this.#scope),
      ),
      this.#consent,
      h("div", { className: "lead" }, h("span", {}, this.#reached, this.#turnOff), this.#submit),
      this.#problem,
      this.#offer,
    );
    this.element.onsubmit = (event) => {
      event.preventDefault();
      void this.#attempt(() => this.#pair());
    };
    // The code on show would no longer be for what the form says.
    this.#name.oninput = this.#scope.onchange = () => {
      if (this.#expiry) withdrawCode(host.client).catch(this.#fail);
      this.#endOffer();
    };
    followTopic(host, "settings", closed, () => this.#findReach().catch(this.#fail));
    closed.addEventListener("abort", () => this.#endOffer());
  }

  onDevices(devices: Device[]): void {
    const added = devices.find(({ id, scope }) => scope !== "owner" && !this.#known.has(id));
    this.#known = new Set(devices.map(({ id }) => id));
    if (!added || !this.#expiry) return;
    this.#name.value = "";
    this.#endOffer(`${added.name} is paired.`);
  }

  readonly #fail = (error: unknown) => showProblem(this.#problem, error);

  async #attempt(action: () => Promise<void>): Promise<void> {
    if (this.#submit.ariaDisabled) return;
    this.#submit.ariaDisabled = "true";
    fill(this.#problem);
    await action().catch(this.#fail);
    this.#submit.ariaDisabled = null;
  }

  async #findReach(): Promise<void> {
    this.#reach = await reachOf(this.host.client);
    const { url, bySetting } = this.#reach;
    this.#consent.hidden = !!url;
    this.#submit.hidden = false;
    this.#turnOff.hidden = !url || !bySetting;
    setText(this.#submit, url ? "Show pairing code" : "Turn on and show code");
    setText(this.#reached, url ? `Devices connect to ${url}` : "");
    if (!url) this.#endOffer();
  }

  async #pair(): Promise<void> {
    if (!this.#reach) return;
    if (!this.#reach.url) await this.#listen(this.#address.value.trim());
    this.#endOffer();
    const params = {
      scope: this.#scope.value as PairingParams["scope"],
      name: this.#name.value.trim() || undefined,
    };
    const pairing = await newCode(this.host.client, params);
    fill(this.#offer, qrCode(pairing.qr, "Pairing QR code"), instructions(pairing));
    this.#offer.scrollIntoView({ block: "nearest" });
    this.#expiry = setTimeout(
      () => this.#endOffer("The code has expired."),
      Date.parse(pairing.expiresAt) - Date.now(),
    );
  }

  async #stopListening(): Promise<void> {
    await withdrawCode(this.host.client);
    this.#submit.focus();
    await this.#listen(null);
  }

  async #listen(value: string | null): Promise<void> {
    (await this.host.client.call("settings.set", { key: "server.listen", value })).warnings.forEach(toast);
    await this.#findReach();
  }

  #endOffer(outcome?: string): void {
    clearTimeout(this.#expiry);
    this.#expiry = undefined;
    fill(this.#offer, outcome && h("p", { role: "status" }, outcome));
  }
}

function instructions({ url, expiresAt }: Pairing): HTMLElement {
  const until = new Date(expiresAt).toLocaleTimeString([], { timeStyle: "short" });
  return h(
    "div",
    {},
    h("p", {}, "Scan this with the device's camera."),
    h("p", { className: "hint" }, `It works once, until ${until}, and leads to ${new URL(url).host}.`),
    button("Copy link", () => copy(url)),
  );
}
