import { keysOf, SHORTCUTS, type Shortcut } from "../app/shortcuts.ts";
import type { Workspace } from "../state/workspace.ts";
import { h } from "../widgets/dom.ts";

export function shortcutsTab({ local }: Workspace): Node[] {
  const rows = Object.entries(SHORTCUTS)
    .filter(([, shortcut]) => local.canControl || !("needsControl" in shortcut))
    .map(([name, { label }]) => h("li", {}, h("span", {}, label), h("kbd", {}, keysOf(name as Shortcut))));
  return [h("ul", { className: "table" }, ...rows)];
}
