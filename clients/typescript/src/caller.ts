import { CALLER } from "./capabilities.js";
import type { Caller, Status } from "./generated.js";
import type { ClientState } from "./link.js";

/** The parts of Node.js that are used here. A browser has none of them. */
interface NodeProcess {
  env: Record<string, string>;
  platform: string;
  umask(): number;
  getBuiltinModule?(name: "fs"): { readFileSync(path: string, encoding: "utf8"): string };
}

const node = (globalThis as { process?: NodeProcess }).process;
const METHODS = ["terminal.create", "terminal.restart", "ui.link"];
/** The caller's account and login, which would be wrong on another machine. */
const OF_THIS_MACHINE = new RegExp(
  "^(HOME|USER|LOGNAME|SHELL|MAIL|HOSTNAME|TMPDIR|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|TE?MP|" +
    "(WAYLAND_)?DISPLAY|XAUTHORITY|KRB5CCNAME|(XDG|ORCA|SSH|DBUS)_.*)$",
);

interface Address {
  url: string;
  token: string;
}

/** A loopback address may be a tunnel or a container. A local daemon's `runtime.json` can be read here. */
function isLocal(status: Status, { url, token }: Address): boolean {
  try {
    const path = status.logPath.replace(/logs[/\\]daemon\.log$/, "runtime.json");
    const runtime = JSON.parse(node?.getBuiltinModule?.("fs").readFileSync(path, "utf8") ?? "");
    const given = new URL(url.replace("//localhost", "//127.0.0.1"));
    return runtime.token === token && new URL(runtime.url).origin === given.origin;
  } catch {
    return false;
  }
}

/** Add `caller` where a method takes it. Another machine is told nothing unless `inheritEnv` asks for it. */
export function withCaller(method: string, params: object, state: ClientState, direct?: Address): object {
  const asked = params as { caller?: Caller | null; inheritEnv?: boolean };
  if (!node?.env || !METHODS.includes(method) || asked.caller !== undefined) return params;
  if (state.name !== "connected" || !state.status.capabilities.includes(CALLER)) return params;
  if (direct && isLocal(state.status, direct)) {
    const umask = node.platform === "win32" ? null : node.umask();
    return { ...params, caller: { env: { ...node.env }, umask } };
  }
  if (!asked.inheritEnv) return params;
  const variables = Object.entries(node.env).filter(([name]) => !OF_THIS_MACHINE.test(name));
  return { ...params, caller: { env: Object.fromEntries(variables) } };
}
