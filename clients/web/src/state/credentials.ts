import { OrcaClient, pair } from "orca-daemon-client";
import { load, onStored, store } from "./storage.ts";

export interface Credentials {
  token: string;
  deviceId: string;
}

export const DAEMON_URL = new URL(".", location.href).href;

// The first match names the device, so each list goes from the particular to the general.
const BROWSERS = {
  "Edg/": "Edge",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  "Chrom|CriOS": "Chrome",
  Safari: "Safari",
};
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Windows: "Windows",
  Mac: "macOS",
  Linux: "Linux",
};

function recognise(names: Record<string, string>): string | undefined {
  return Object.entries(names).find(([pattern]) => navigator.userAgent.match(pattern))?.[1];
}

export function codeInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("code");
}

export function storedCredentials(): Credentials | undefined {
  return load("credentials");
}

/** Trade a one-time code, or the link that carries one, for this browser's token. */
export async function redeem(text: string): Promise<void> {
  const code = text.trim().replace(/^.*#code=/, "");
  const name = `${recognise(BROWSERS) ?? "Browser"} on ${recognise(SYSTEMS) ?? "an unknown system"}`;
  const { token, device } = await pair(DAEMON_URL, { code, name });
  store("credentials", { token, deviceId: device.id } satisfies Credentials);
}

/** Sign in by a link. A browser that is the owner already stays the one device, and only ends the code. */
export function followLink(code: string): Promise<void> {
  const signIn = async () => {
    if (!(await withdrawAsOwner(code))) await redeem(code);
  };
  // Two links that open at once must not both find the browser signed out.
  return navigator.locks ? navigator.locks.request("orca.sign-in", signIn) : signIn();
}

async function withdrawAsOwner(code: string): Promise<boolean> {
  const token = storedCredentials()?.token;
  if (!token) return false;
  const client = new OrcaClient({ url: DAEMON_URL, token });
  try {
    await client.call("pairing.withdraw", { code });
    return true;
  } catch {
    return false;
  } finally {
    client.close();
  }
}

/** Hear that another tab has signed in with a token other than `token`. */
export function onSignInElsewhere(token: string | undefined, listener: () => void): void {
  onStored("credentials", () => {
    const stored = storedCredentials();
    if (stored && stored.token !== token) listener();
  });
}

export function forgetCredentials({ token }: Credentials): void {
  // Another tab may have signed in anew since.
  if (storedCredentials()?.token === token) store("credentials", undefined);
}
