import { OrcaError } from "./errors.js";

const PROGRAM_STATE = "terminal.program-state.v1";
export const CALLER = "terminal.create-caller.v1";
const DIALOG = "terminal.dialog.v1";
export const NOTIFY = "notify.v1";
export const MANAGE_HOST = "host.manage.v1";
const STARTUP = "terminal.startup.v1";
const SEND_ONCE = "terminal.send-once.v1";

/** A method, or one of its parameters, and the capability that a host must have for it. */
const NEEDS = new Map([
  ["terminal.create shell", "terminal.create-shell-selection.v1"],
  ["terminal.create hooks", "terminal.create-hooks.v1"],
  ["terminal.create caller", CALLER],
  ["ui.link caller", CALLER],
  ["terminal.create inheritEnv", CALLER],
  ["terminal.create log", "terminal.create-log.v1"],
  ["terminal.search", "terminal.search.v1"],
  ["terminal.restart", "terminal.restart.v1"],
  ["terminal.commands", "terminal.commands.v1"],
  ["terminal.read command", "terminal.commands.v1"],
  ["terminal.prompt", "terminal.prompt.v1"],
  ["terminal.wait alsoSince", "terminal.wait-also-since.v1"],
  ["terminal.run clientMutationId", "terminal.run-once.v1"],
  ["terminal.wait whileRunning", "terminal.wait-while-running.v1"],
  ["terminal.send clientMutationId", SEND_ONCE],
  ["terminal.send force", SEND_ONCE],
  ["terminal.dialog", DIALOG],
  ["terminal.send ifDialog", DIALOG],
  ["terminal.look", NOTIFY],
  ["push.show", NOTIFY],
  ["push.subscribe", NOTIFY],
  ["push.unsubscribe", NOTIFY],
  ["notify.test", NOTIFY],
  ["host.subscribe", MANAGE_HOST],
  ["agent.list", MANAGE_HOST],
  ["pairing.create name", MANAGE_HOST],
  ["pairing.withdraw", MANAGE_HOST],
  ["device.rename", MANAGE_HOST],
  ["environment.add", MANAGE_HOST],
  ["environment.remove", MANAGE_HOST],
  ["terminal.report", PROGRAM_STATE],
  ["terminal.seen", PROGRAM_STATE],
  ["terminal.explain", PROGRAM_STATE],
  ["terminal.wait for=blocked", PROGRAM_STATE],
  ["terminal.wait for=settled", PROGRAM_STATE],
  ["terminal.wait for=launched", STARTUP],
]);

/** A host that predates a parameter might ignore it and report success, so such a call is never sent. */
export function requireCapabilities(capabilities: readonly string[], method: string, params: object): void {
  const given = Object.entries(params).filter(([, value]) => value != null && value !== false);
  const used = given.map(([name, value]) =>
    name === "for" ? `${method} for=${value}` : `${method} ${name}`,
  );
  for (const feature of [method, ...used]) {
    const needed = NEEDS.get(feature);
    if (needed && !capabilities.includes(needed)) {
      throw new OrcaError(
        "incompatible_runtime",
        `This host is too old for ${feature} (it lacks ${needed}), so the call was not sent. Upgrade it.`,
      );
    }
  }
}
