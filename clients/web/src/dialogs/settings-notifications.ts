import { prefer, preferences, preferencesChanged } from "../state/preferences.ts";
import { turnPushOff, turnPushOn } from "../state/push.ts";
import { allowNotifications } from "../state/worker.ts";
import type { Workspace } from "../state/workspace.ts";
import { button, checkbox } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";

export function notificationsTab({ local }: Workspace, closed: AbortSignal): Node[] {
  const problem = problemLine();
  const outcome = h("p", { className: "hint", role: "status" });
  const [fromPage, push] = [h("input"), h("input")];
  let turn = Promise.resolve();
  /** In the order asked, so that a quick on and off ends as off. */
  const attempt = (action: () => Promise<unknown>) => {
    for (const line of [problem, outcome]) fill(line);
    turn = turn.then(action).then(
      () => {},
      (error) => {
        showProblem(problem, error);
        draw();
      },
    );
  };
  const sendTest = async () => {
    const { delivered, warnings } = await local.client.call("notify.test");
    if (delivered.includes("push")) fill(outcome, "The push service has taken it.");
    showProblem(problem, warnings.join(" "));
  };
  const test = h(
    "div",
    {},
    button("Send a test push", () => attempt(sendTest)),
  );
  const draw = () => {
    fromPage.checked = preferences.notifications;
    push.checked = preferences.push;
    test.hidden = !preferences.push;
  };
  fromPage.onchange = () => {
    const notifications = fromPage.checked;
    attempt(async () => {
      if (notifications) await allowNotifications();
      prefer({ notifications });
    });
  };
  push.onchange = () => {
    const change = push.checked ? turnPushOn : turnPushOff;
    attempt(() => change(local));
  };
  closed.addEventListener("abort", preferencesChanged.follow(draw));
  return [
    checkbox(
      "Notify me while this page is open",
      fromPage,
      "For everything that enters the inbox, from every environment.",
    ),
    checkbox(
      "Push to this device, even with the page closed",
      push,
      `For the terminals of ${local.name}. Each message passes, encrypted, through the browser maker's push service.`,
    ),
    test,
    outcome,
    problem,
  ];
}
