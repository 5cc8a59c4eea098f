import { counted, nameOf } from "../state/labels.ts";
import { load, store } from "../state/storage.ts";
import type { Entry, Workspace } from "../state/workspace.ts";
import { button, iconButton } from "../widgets/controls.ts";
import { assign, h, setText } from "../widgets/dom.ts";
import { messageOf } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";

/** Offers to bring back, in one action, the terminals that a reboot has ended. */
export function lostNotice(workspace: Workspace): HTMLElement {
  const lost = new Map<string, Entry>();
  const lossOf = ({ address, terminal }: Entry) => `${address} ${terminal.exitedAt}`;
  let declined = new Set(load<string[]>("declined-losses"));

  const text = h("span");
  const restart = button(
    "",
    async () => {
      if (restart.ariaDisabled) return;
      restart.ariaDisabled = "true";
      for (const entry of [...lost.values()]) await bringBack(entry);
      restart.ariaDisabled = null;
    },
    "primary",
  );
  const decline = iconButton("close", "Leave them ended", () => {
    declined = new Set(workspace.entries.filter(({ terminal }) => terminal.status === "lost").map(lossOf));
    store("declined-losses", [...declined]);
    lost.clear();
    draw();
  });
  const element = h("div", { className: "lost", role: "status" }, text, decline, restart);

  const take = (entry: Entry) => {
    const { host, terminal, address } = entry;
    const able = host.connected && host.canControl && host.has("terminal.restart.v1");
    if (terminal.status === "lost" && able && !declined.has(lossOf(entry))) lost.set(address, entry);
    else lost.delete(address);
  };
  const draw = () => {
    assign(element, { hidden: !lost.size });
    setText(text, `${counted(lost.size, "terminal was", "terminals were")} lost when the host went down.`);
    const resumes = [...lost.values()].some(({ terminal }) => terminal.resumable);
    setText(restart, resumes ? "Resume all" : "Restart all");
  };
  workspace.onUpdate((entry) => {
    take(entry);
    draw();
  });
  workspace.regrouped.follow(() => {
    lost.clear();
    workspace.entries.forEach(take);
    draw();
  });
  return element;
}

/** One that fails does not stop the others. */
async function bringBack({ host, terminal }: Entry): Promise<void> {
  const say = (message: string) => toast(`${nameOf(terminal)}: ${message}`);
  // The id names this loss, so two devices that do this at once start each program once.
  const params = {
    terminal: terminal.handle,
    resume: terminal.resumable,
    clientMutationId: `lost ${terminal.exitedAt}`,
  };
  await host.client.call("terminal.restart", params).then(
    ({ warnings }) => warnings.forEach(say),
    (error) => ["running", "restarting"].includes(error.data?.reason) || say(messageOf(error)),
  );
}
