import { allowNotifications } from "../app/attention.ts";
import { prefer, preferences } from "../state/preferences.ts";
import { field, options } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";

const THEMES = { system: "Follow the system", light: "Light", dark: "Dark" };
const FONT_SIZES = ["10", "11", "12", "13", "14", "15", "16", "18", "20", "24"];

/** What this browser alone keeps. */
export function displayTab(): Node[] {
  const problem = problemLine();

  const theme = h("select", {}, ...options(Object.entries(THEMES)));
  theme.value = preferences.theme;
  theme.onchange = () => prefer({ theme: theme.value });

  const fontSize = h("select", {}, ...options(FONT_SIZES.map((size) => [size, `${size} px`])));
  fontSize.value = String(preferences.fontSize);
  fontSize.onchange = () => prefer({ fontSize: Number(fontSize.value) });

  const notifications = h("input", { type: "checkbox", checked: preferences.notifications });
  notifications.onchange = async () => {
    fill(problem);
    try {
      if (notifications.checked) await allowNotifications();
    } catch (error) {
      notifications.checked = false;
      showProblem(problem, error);
    }
    prefer({ notifications: notifications.checked });
  };

  const screenReader = h("input", { type: "checkbox", checked: preferences.screenReader });
  screenReader.onchange = () => prefer({ screenReader: screenReader.checked });

  const check = (box: HTMLElement, label: string) => h("label", { className: "check" }, box, label);
  return [
    field("Theme", theme),
    field("Text size", fontSize),
    check(notifications, "Notify me when a terminal needs attention"),
    check(screenReader, "Read terminal output to a screen reader"),
    problem,
  ];
}
