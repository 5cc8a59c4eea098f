import { redeem } from "../state/credentials.ts";
import { field, literal, logo, problemLine } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { messageOf } from "../widgets/toast.ts";
import { PRODUCT } from "./product.ts";

/** Replace the whole page, so that nothing of a terminal stays on a device that was revoked. */
export function showSignIn(reason: string): void {
  const problem = problemLine(reason);
  const code = literal(h("input", { required: true }));
  const form = h(
    "form",
    {},
    logo(),
    h("h1", {}, `Sign in to ${PRODUCT}`),
    problem,
    h("p", {}, "On the machine that runs the daemon, run ", h("code", {}, "orca ui"), "."),
    h("p", {}, "For another device, run ", h("code", {}, "orca pair"), " there and scan the QR code."),
    field("Or paste a pairing code or link", code),
    h("button", { className: "primary" }, "Pair this device"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    redeem(code.value).then(
      () => location.reload(),
      (error) => fill(problem, messageOf(error)),
    );
  };
  document.title = PRODUCT;
  fill(document.body, h("main", { className: "sign-in" }, form));
}
