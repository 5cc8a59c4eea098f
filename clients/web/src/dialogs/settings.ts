import { handheld } from "../app/layout.ts";
import type { Workspace } from "../state/workspace.ts";
import { button } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { fill, h } from "../widgets/dom.ts";
import { devicesTab } from "./settings-devices.ts";
import { displayTab } from "./settings-display.ts";
import { environmentsTab } from "./settings-environments.ts";
import { notificationsTab } from "./settings-notifications.ts";
import { projectsTab } from "./settings-projects.ts";
import { shortcutsTab } from "./settings-shortcuts.ts";
import { terminalTab } from "./settings-terminal.ts";

interface Tab {
  label: string;
  offered(workspace: Workspace): boolean;
  /** `closed` fires when the user leaves the tab. */
  make(workspace: Workspace, closed: AbortSignal): Node[];
}

const forOwner = ({ local }: Workspace) => local.isOwner;

const TABS: Tab[] = [
  { label: "Terminal", offered: forOwner, make: terminalTab },
  { label: "Projects", offered: forOwner, make: projectsTab },
  { label: "Environments", offered: forOwner, make: environmentsTab },
  { label: "Devices", offered: forOwner, make: devicesTab },
  { label: "Display", offered: () => true, make: displayTab },
  { label: "Notifications", offered: () => true, make: notificationsTab },
  { label: "Shortcuts", offered: () => !handheld.matches, make: shortcutsTab },
];

export function showSettings(workspace: Workspace): void {
  const panel = h("div", { className: "panel", role: "tabpanel", tabIndex: 0 });
  let shown = new AbortController();
  const tabs = TABS.filter(({ offered }) => offered(workspace)).map(({ label, make }) => {
    const tab = button(label, () => {
      for (const other of tabs) {
        other.ariaSelected = String(other === tab);
        other.tabIndex = other === tab ? 0 : -1;
      }
      panel.ariaLabel = label;
      shown.abort();
      shown = new AbortController();
      fill(panel, ...make(workspace, shown.signal));
      tab.focus();
    });
    tab.role = "tab";
    return tab;
  });
  const list = h("div", { className: "tabs", role: "tablist" }, ...tabs);
  list.onkeydown = ({ key, target }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) tabs.at((tabs.indexOf(target as HTMLButtonElement) + step) % tabs.length)?.click();
  };
  showDialog("Settings", "wide settings", list, panel).addEventListener("close", () => shown.abort());
  tabs[0]?.click();
}
