import { FONT_SIZES, prefer, preferences, preferencesChanged } from "../state/preferences.ts";
import type { Workspace } from "../state/workspace.ts";
import { checkbox, field, options } from "../widgets/controls.ts";
import { h } from "../widgets/dom.ts";

const THEMES = { system: "Follow the system", light: "Light", dark: "Dark" };

/** What this browser alone keeps. */
export function displayTab(_: Workspace, closed: AbortSignal): Node[] {
  const theme = h("select", {}, ...options(Object.entries(THEMES)));
  theme.onchange = () => prefer({ theme: theme.value });
  const fontSize = h("select", {}, ...options(FONT_SIZES.map((size) => [String(size), `${size} px`])));
  fontSize.onchange = () => prefer({ fontSize: Number(fontSize.value) });
  const screenReader = h("input");
  screenReader.onchange = () => prefer({ screenReader: screenReader.checked });

  const stop = preferencesChanged.follow(() => {
    theme.value = preferences.theme;
    fontSize.value = String(preferences.fontSize);
    screenReader.checked = preferences.screenReader;
  });
  closed.addEventListener("abort", stop);
  return [
    field("Theme", theme),
    field("Text size", fontSize),
    checkbox("Read terminal output to a screen reader", screenReader),
  ];
}
