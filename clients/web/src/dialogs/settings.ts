import { handheld } from "../app/layout.ts";
import type { Workspace } from "../state/workspace.ts";
import { button } from "../widgets/controls.ts";
import { showDialog } from "../widgets/dialog.ts";
import { fill, h } from "../widgets/dom.ts";
import { devicesTab } from "./settings-devices.ts";
import { displayTab } from "./settings-display.ts";
import { shortcutsTab } from "./settings-shortcuts.ts";
import { terminalTab } from "./settings-terminal.ts";

const TABS: { label: string; offered(workspace: Workspace): boolean; make(workspace: Workspace): Node[] }[] =
  [
    { label: "Terminal", offered: ({ local }) => local.isOwner, make: terminalTab },
    { label: "Devices", offered: ({ local }) => local.isOwner, make: devicesTab },
    { label: "Display", offered: () => true, make: displayTab },
    { label: "Shortcuts", offered: () => !handheld.matches, make: shortcutsTab },
  ];

export function showSettings(workspace: Workspace): void {
  const panel = h("div", { className: "panel", role: "tabpanel" });
  const tabs = TABS.filter(({ offered }) => offered(workspace)).map(({ label, make }) => {
    const tab = button(label, () => {
      for (const other of tabs) {
        other.ariaSelected = String(other === tab);
        other.tabIndex = other === tab ? 0 : -1;
      }
      panel.ariaLabel = label;
      fill(panel, ...make(workspace));
      tab.focus();
    });
    tab.role = "tab";
    return tab;
  });
  const list = h("div", { className: "tabs", role: "tablist", hidden: tabs.length < 2 }, ...tabs);
  list.onkeydown = ({ key, target }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) tabs.at((tabs.indexOf(target as HTMLButtonElement) + step) % tabs.length)?.click();
  };
  showDialog("Settings", "wide settings", list, panel);
  tabs[0]?.click();
}
