import { button, iconButton } from "./controls.ts";
import { h } from "./dom.ts";
import { problemLine, showProblem } from "./problem.ts";

/** Show a modal dialog. The browser traps the focus in it, closes it on Escape and gives the focus back. */
export function showDialog(title: string, className: string, ...content: Node[]): HTMLDialogElement {
  const dialog: HTMLDialogElement = h(
    "dialog",
    { className, ariaLabel: title, onclose: () => dialog.remove() },
    h(
      "header",
      {},
      h("h2", {}, title),
      iconButton("close", "Dismiss", () => dialog.close()),
    ),
    ...content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

interface Form {
  title: string;
  content: Node[];
  action: string;
  dangerous?: boolean;
  /** The dialog closes once this succeeds. If it throws, the dialog stays and shows the reason. */
  submit(cancelled: AbortSignal): unknown;
  /** Follows a success, once the dialog has closed. Until then nothing behind it can take the focus. */
  done?(): void;
}

export function showForm({ title, content, action, dangerous, submit, done }: Form): HTMLFormElement {
  const problem = problemLine();
  const closing = new AbortController();
  const confirm = h("button", { className: dangerous ? "danger" : "primary" }, action);
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", {}, ...content, problem, h("footer", {}, cancel, confirm));
  form.onsubmit = async (event) => {
    event.preventDefault();
    // Not `disabled`, which would drop the focus out of the dialog.
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    problem.textContent = "";
    try {
      await submit(closing.signal);
      dialog.close();
      done?.();
    } catch (error) {
      showProblem(problem, error);
    }
    confirm.ariaDisabled = null;
  };
  confirm.autofocus = !form.querySelector("[autofocus]");
  const dialog = showDialog(title, "", form);
  // The `close` event comes a frame late, in which a reply could let the action go on.
  dialog.addEventListener("click", () => dialog.open || closing.abort());
  for (const type of ["cancel", "close"]) dialog.addEventListener(type, () => closing.abort());
  return form;
}
