import type { Workspace } from "../state/workspace.ts";
import { iconButton, logo } from "../widgets/controls.ts";
import { assign, h, setText } from "../widgets/dom.ts";
import { showConnection } from "./connection.ts";
import { PRODUCT } from "./product.ts";
import { type Commands, keysOf } from "./shortcuts.ts";
import { moveBetweenStops } from "./stops.ts";

/** The inbox and the list, between a header and a footer. On a phone it is the first screen. */
export function sidebar(
  workspace: Workspace,
  commands: () => Commands,
  ...content: HTMLElement[]
): HTMLElement {
  const create = iconButton("plus", "New terminal", () => commands().create?.(), keysOf("create"));
  const search = iconButton(
    "search",
    "Search all terminals",
    () => commands().searchAll?.(),
    keysOf("searchAll"),
  );
  const settings = iconButton("settings", "Settings", () => commands().settings?.(), keysOf("settings"));
  const connection = h("span", { role: "status" });
  const hostname = h("span", { className: "name" });
  const viewOnly = h("span", { className: "tag" }, "View only");
  workspace.regrouped.follow(() => {
    const { local } = workspace;
    assign(create, { hidden: !local.canControl });
    assign(viewOnly, { hidden: !local.status || local.canControl });
    setText(hostname, local.status?.hostname ?? "");
    showConnection(connection, local);
  });
  return h(
    "aside",
    { className: "sidebar", onkeydown: moveBetweenStops },
    h("header", { className: "bar" }, logo(), h("h1", {}, PRODUCT), search, create, settings),
    ...content,
    h("footer", {}, connection, hostname, viewOnly),
  );
}
