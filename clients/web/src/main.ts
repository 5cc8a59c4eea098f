import { followKeyboard } from "./app/layout.ts";
import { showSignIn } from "./app/sign-in.ts";
import { startApp } from "./app/start.ts";
import { applyTheme } from "./app/theme.ts";
import {
  codeInAddress,
  followLink,
  forgetCredentials,
  onSignInElsewhere,
  storedCredentials,
} from "./state/credentials.ts";
import { allowOwnStyles } from "./terminal/inline-styles.ts";
import { messageOf } from "./widgets/problem.ts";
import { ignoreStrayClicks } from "./widgets/stray-clicks.ts";
import { toast } from "./widgets/toast.ts";

allowOwnStyles();
applyTheme();
ignoreStrayClicks();
followKeyboard();

// A link that opens in a tab which already shows the app changes only the fragment.
addEventListener("hashchange", () => codeInAddress() && location.reload());

let problem = "";
const code = codeInAddress();
if (code) {
  history.replaceState(null, "", location.pathname);
  problem = await followLink(code).then(() => "", messageOf);
}

const credentials = storedCredentials();
// All tabs of a browser are one device, so that revoking it signs them all out.
onSignInElsewhere(credentials?.token, () => location.reload());
if (credentials) {
  startApp(credentials, () => {
    forgetCredentials(credentials);
    sessionStorage.clear(); // follow-ups and prompts that were not sent
    showSignIn(problem || "This device's access was revoked.");
  });
  if (problem) toast(problem);
} else {
  showSignIn(problem);
}
