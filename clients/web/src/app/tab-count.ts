import type { Inbox } from "../state/inbox.ts";
import { nameOf } from "../state/labels.ts";
import type { Workspace } from "../state/workspace.ts";
import { ICON } from "../widgets/controls.ts";
import { PRODUCT } from "./product.ts";

/** The build draws an icon for each count up to this, which stands for any more. */
const LAST_ICON = 10;

/** Put the inbox's count in the tab's title, and on its icon and the app's. Returns a function that stops it. */
export function showCount(workspace: Workspace, inbox: Inbox): () => void {
  let shown = 0;
  const badge = (count: number) => {
    if (count === shown) return;
    shown = count;
    const icon = count ? ICON.replace(/\.svg$/, `-${Math.min(count, LAST_ICON)}.svg`) : ICON;
    document.querySelector("link[rel=icon]")?.setAttribute("href", icon);
    navigator.setAppBadge?.(count).catch(console.warn);
  };
  const update = () => {
    const { selected } = workspace;
    const count = inbox.items.length;
    const title =
      (count ? `(${count}) ` : "") + (selected ? `${nameOf(selected.terminal)} · ${PRODUCT}` : PRODUCT);
    if (document.title !== title) document.title = title;
    badge(count);
  };
  const stops = [workspace.changed.follow(update), inbox.changed.follow(update), () => badge(0)];
  return () => {
    for (const stop of stops) stop();
  };
}
