import type { OrcaError } from "orca-daemon-client";
import type { Exchange } from "../state/exchange.ts";
import { randomId } from "../state/random-id.ts";
import { load, store } from "../state/storage.ts";
import { linesBox } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { showProblem } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";

interface Draft {
  text: string;
  /** The same for a second try with the same text, so that a dropped connection cannot send it twice. */
  id: string;
}

/** A box for an agent's next prompt. Its draft lasts as long as the tab. */
export function followUpForm(exchange: Exchange, problem: HTMLElement, onSent: () => void): HTMLFormElement {
  const key = `follow-up ${exchange.entry.address}`;
  let draft = load<Draft>(key, sessionStorage) ?? { text: "", id: "" };
  const keep = (text: string) => {
    draft = { text, id: randomId() };
    store(key, draft, sessionStorage);
  };
  const box = linesBox({ ariaLabel: "Follow-up", placeholder: "Send a follow-up", value: draft.text });
  box.oninput = () => keep(box.value);
  const send = h("button", { className: "primary" }, "Send");
  const form = h("form", { className: "inline" }, box, send);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (send.ariaDisabled || !draft.text.trim()) return;
    send.ariaDisabled = "true";
    box.readOnly = true;
    fill(problem);
    try {
      (await exchange.followUp(draft.text, draft.id)).forEach(toast);
      keep("");
      onSent();
    } catch (error) {
      if ((error as OrcaError).code === "not_submitted") keep(draft.text);
      if (form.isConnected) showProblem(problem, error);
      else toast("Your follow-up may not have been sent. It is kept as a draft.");
    }
    send.ariaDisabled = null;
    box.readOnly = false;
  };
  return form;
}
