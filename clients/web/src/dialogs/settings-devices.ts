import type { Device } from "orca-daemon-client";
import { followTopic } from "../state/follow-topic.ts";
import { scopeLabel } from "../state/labels.ts";
import type { Workspace } from "../state/workspace.ts";
import { field } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { Table } from "../widgets/table.ts";
import { PairingForm } from "./pairing.ts";

export function devicesTab({ local, credentials }: Workspace, closed: AbortSignal): Node[] {
  const { client } = local;
  const pairing = new PairingForm(local, closed);
  const table = new Table("Paired devices", "No devices.");
  const problem = problemLine();

  const row = (device: Device) => {
    const name = device.id === credentials.deviceId ? `${device.name} (this browser)` : device.name;
    const rename = () => {
      const box = h("input", { value: device.name, autofocus: true, required: true });
      showForm({
        title: "Rename device",
        content: [field("Name", box)],
        action: "Rename",
        submit: () => client.call("device.rename", { device: device.id, name: box.value.trim() }),
        done: table.focus,
      });
      box.select();
    };
    const revoke = () =>
      showForm({
        title: "Revoke this device?",
        content: [h("p", {}, `${name} is cut off at once, and has to pair again to come back.`)],
        action: "Revoke",
        dangerous: true,
        submit: () => client.call("device.revoke", { device: device.id }),
        done: table.focus,
      });
    return { name, detail: describe(device), actions: { Rename: rename, Revoke: revoke } };
  };
  followTopic(local, "devices", closed, () =>
    client.call("device.list").then(
      ({ devices }) => {
        table.show(devices.map(row));
        pairing.onDevices(devices);
      },
      (error) => showProblem(problem, error),
    ),
  );
  return [pairing.element, h("h3", {}, "Paired devices"), table.element, problem];
}

function describe({ scope, lastUsedAt }: Device): string {
  const when =
    lastUsedAt && new Date(lastUsedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `${scopeLabel(scope)} · ${when ? `last used ${when}` : "not used yet"}`;
}
