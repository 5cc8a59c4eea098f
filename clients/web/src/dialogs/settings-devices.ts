import type { Device, Pairing, PairingParams } from "orca-daemon-client";
import type { Workspace } from "../state/workspace.ts";
import { copy } from "../widgets/clipboard.ts";
import { button, field, options } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { drawing, fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";

const SCOPES = { control: "Watch and type", view: "Watch only" };
const SCOPE_LABELS: Record<string, string> = { ...SCOPES, owner: "Owner" };
/** No event says that a code was used, so the list is fetched this often while a code is on show. */
const PAIRING_CHECK_MS = 2000;
const QUIET_ZONE = 4;

export function devicesTab({ local: { client }, credentials }: Workspace): Node[] {
  const scope = h("select", {}, ...options(Object.entries(SCOPES)));
  const offer = h("div", { className: "offer" });
  const list = h("ul", { className: "table", ariaLabel: "Paired devices" });
  const problem = problemLine();
  const fail = (error: unknown) => showProblem(problem, error);
  let shown = "";

  const refresh = async (): Promise<Device[]> => {
    const { devices } = await client.call("device.list");
    const ids = devices.map(({ id }) => id).join();
    if (ids !== shown) fill(list, ...devices.map(row));
    shown = ids;
    return devices;
  };
  const row = (device: Device) => {
    const name = device.id === credentials.deviceId ? `${device.name} (this browser)` : device.name;
    const revoke = button("Revoke", () =>
      showForm({
        title: "Revoke this device?",
        content: [h("p", {}, `${name} is cut off at once, and has to pair again to come back.`)],
        action: "Revoke",
        dangerous: true,
        submit: () => client.call("device.revoke", { device: device.id }).then(refresh),
      }),
    );
    revoke.ariaLabel = `Revoke ${name}`;
    return h("li", {}, h("span", {}, name, h("small", {}, describe(device))), revoke);
  };
  const pair = async () => {
    fill(problem);
    const known = new Set((await refresh()).map(({ id }) => id));
    const pairing = await client.call("pairing.create", { scope: scope.value as PairingParams["scope"] });
    const code = qrCode(pairing.qr);
    fill(offer, code, instructions(pairing));
    while (code.isConnected) {
      await new Promise((resolve) => setTimeout(resolve, PAIRING_CHECK_MS));
      const added = (await refresh()).find(({ id }) => !known.has(id));
      const over = added || Date.now() > Date.parse(pairing.expiresAt);
      const outcome = added ? `${added.name} is paired.` : "The code has expired.";
      if (over && code.isConnected) fill(offer, h("p", { role: "status" }, outcome));
    }
  };
  scope.onchange = () => fill(offer);
  refresh().catch(fail);

  const start = button("Show pairing code", () => pair().catch(fail), "primary");
  return [
    h("div", { className: "inline" }, field("A new device may", scope), start),
    problem,
    offer,
    h("h3", {}, "Paired devices"),
    list,
  ];
}

function describe({ scope, lastUsedAt }: Device): string {
  const when =
    lastUsedAt && new Date(lastUsedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `${SCOPE_LABELS[scope] ?? scope} · ${when ? `last used ${when}` : "not used yet"}`;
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

function qrCode(rows: string[]): SVGElement {
  const modules = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const side = rows.length + 2 * QUIET_ZONE;
  const svg = drawing("qr", `${-QUIET_ZONE} ${-QUIET_ZONE} ${side} ${side}`, modules.join(""));
  return Object.assign(svg, { role: "img", ariaLabel: "Pairing QR code" });
}
