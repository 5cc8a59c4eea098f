import type { SendParams, Terminal } from "orca-daemon-client";

export type Input = Pick<
  SendParams,
  "text" | "paste" | "keys" | "enter" | "interrupt" | "ifDialog" | "clientMutationId"
>;

/** A message may be 4 MiB, and the rest of the call needs some of that. */
const MOST_PASTE_BYTES = 4_000_000;

export function asksForPassword({ program }: Terminal): boolean {
  return program?.state === "blocked" && program.reason === "auth";
}

/** The same input, in parts that each fit in one message. */
export function partsOf(input: Input): Input[] {
  const { paste } = input;
  if (!paste || new Blob([JSON.stringify(paste)]).size <= MOST_PASTE_BYTES) return [input];
  let middle = paste.length >> 1;
  // Neither a CR LF nor the two halves of one character may be parted.
  if (/[\n\udc00-\udfff]/.test(paste.charAt(middle))) middle++;
  return [
    ...partsOf({ paste: paste.slice(0, middle) }),
    ...partsOf({ ...input, paste: paste.slice(middle) }),
  ];
}

/** The text in it, without keys such as the arrows. */
export function textOf({ text, paste, keys = [], enter }: Input): string {
  const pressed = keys.map((key) => (key === "Enter" ? "\n" : [...key].length === 1 ? key : ""));
  return [text, paste, ...pressed, enter ? "\n" : ""].join("").replace(/\r\n?/g, "\n");
}

export function lengthOf({ text, paste, keys, enter, interrupt }: Input): number {
  return (text?.length ?? 0) + (paste?.length ?? 0) + (keys?.length ?? 0) + (enter || interrupt ? 1 : 0);
}
