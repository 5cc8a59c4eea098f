import type { CreateParams, CreateResult, OrcaError } from "orca-daemon-client";
import type { Host } from "./host.ts";

/** Create a terminal, unless the user cancels first. Then it throws, and leaves no terminal behind. */
export async function launch(
  host: Host,
  params: CreateParams,
  cancelled: AbortSignal,
): Promise<CreateResult> {
  // A create cannot be called back once it has left. So what can be slow, the connection and the host's
  // checks, is first waited for with a call that starts nothing.
  await host.client.call("terminal.create", { ...params, clientMutationId: undefined, dryRun: true });
  cancelled.throwIfAborted();
  const result = await host.client.call("terminal.create", params);
  if (cancelled.aborted && result.terminal) {
    await host.client.call("terminal.close", { terminal: result.terminal.handle });
  }
  cancelled.throwIfAborted();
  return result;
}

export function mayHaveStarted(error: unknown): boolean {
  return (error as OrcaError).code === "outcome_unknown";
}
