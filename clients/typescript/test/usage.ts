// Compiled, never run: the packed types must accept this, and refuse each marked line.

import { OrcaClient, type Terminal } from "orca-daemon-client";

export async function use(client = new OrcaClient({ url: "", token: "" })): Promise<Terminal[]> {
  await client.call("terminal.wait", { terminal: "build", for: "exit" });
  const { answer } = await client.call("terminal.prompt", { terminal: "fix", text: "Go", wait: true });
  answer satisfies string | null;
  // @ts-expect-error: no such method
  await client.call("terminal.explode");
  // @ts-expect-error: a required parameter is missing
  await client.call("terminal.show");
  // @ts-expect-error: no such parameter
  await client.call("terminal.create", { colour: "red" });
  for await (const event of client.stream("build")) {
    if (event.type === "output") event.data satisfies Uint8Array;
  }
  return (await client.call("terminal.list")).terminals;
}
