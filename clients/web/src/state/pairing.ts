import type { OrcaClient, Pairing, PairingParams } from "orca-daemon-client";
import { load, store } from "./storage.ts";

export const USUAL_LISTENER = "0.0.0.0:6769";
const KEY = "pairing-code";

export interface Reach {
  /** Where paired devices connect, if they can. */
  url: string | null;
  /** The setting has opened the listener, rather than a flag of `orca serve`. */
  bySetting: boolean;
}

export async function reachOf(client: OrcaClient): Promise<Reach> {
  const [{ settings }, { remoteUrl }] = await Promise.all([
    client.call("settings.get"),
    client.call("status.get"),
  ]);
  const { listen, pairingAddress } = settings.server ?? {};
  return { url: remoteUrl ?? ((pairingAddress as string) || null), bySetting: !!listen };
}

/** Make a code in place of this tab's last. Closing the dialog ends none: its link may be on its way. */
export async function newCode(client: OrcaClient, params: PairingParams): Promise<Pairing> {
  await withdrawCode(client);
  const pairing = await client.call("pairing.create", params);
  store(KEY, pairing.code, sessionStorage);
  return pairing;
}

export async function withdrawCode(client: OrcaClient): Promise<void> {
  const code = load<string>(KEY, sessionStorage);
  if (!code) return;
  await client.call("pairing.withdraw", { code });
  if (load(KEY, sessionStorage) === code) store(KEY, undefined, sessionStorage);
}
