import { fromWire, OrcaError } from "./errors.js";
import type { PairRequest, PairResponse } from "./generated.js";

const TIMEOUT_MS = 15_000;

/** `path` under `base`, which may itself have a path when a reverse proxy serves the daemon. */
export function resolve(base: string, path: string): URL {
  return new URL(path, base.endsWith("/") ? base : `${base}/`);
}

export function unreachable(url: URL): OrcaError {
  return new OrcaError("runtime_unavailable", `Cannot reach the daemon at ${url.origin}. Is it running?`);
}

async function post(url: URL, body: unknown, headers = {}, signals: AbortSignal[] = []): Promise<unknown> {
  const reply = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...signals]),
  })
    .then((response) => response.json())
    .catch(() => {
      throw unreachable(url);
    });
  if (reply?.error) throw fromWire(reply.error);
  return reply;
}

/** Trade a one-time code from `orca pair` for a device token. */
export async function pair(url: string, request: PairRequest): Promise<PairResponse> {
  return (await post(resolve(url, "pair"), request)) as PairResponse;
}

/** Learn why a WebSocket did not open. A browser hides the HTTP status of that, but not of a POST. */
export async function diagnose(url: URL, token: string, signal: AbortSignal): Promise<OrcaError> {
  const request = { jsonrpc: "2.0", id: 1, method: "status.get" };
  try {
    await post(url, request, { Authorization: `Bearer ${token}` }, [signal]);
  } catch (error) {
    return error as OrcaError;
  }
  return new OrcaError("runtime_unavailable", `${url.origin} answers, but did not accept a WebSocket.`);
}
