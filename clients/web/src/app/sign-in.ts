import { redeem } from "../state/credentials.ts";
import { field, literal, logo } from "../widgets/controls.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { PRODUCT } from "./product.ts";

/** Replace the whole page, so that nothing of a terminal stays on a device that was revoked. */
export function showSignIn(reason: string): void {
  const problem = problemLine();
  showProblem(problem, reason);
  const code = literal(h("input", { required: true }));
  const form = h(
    "form",
    {},
    logo(),
    h("h1", {}, `Sign in to ${PRODUCT}`),
    problem,
    h("p", {}, "Run ", h("code", {}, "orca ui"), " on the daemon's machine."),
    h("p", {}, "For another device, run ", h("code", {}, "orca pair"), " there and scan the QR code."),
    field("Or paste a pairing code or link", code),
    h("button", { className: "primary" }, "Pair this device"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    redeem(code.value).then(
      () => location.reload(),
      (error) => showProblem(problem, error),
    );
  };
  document.title = PRODUCT;
  fill(document.body, h("main", { className: "sign-in" }, form));
}
