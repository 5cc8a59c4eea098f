import type { IFunctionIdentifier, Terminal } from "@xterm/xterm";

// Everything that xterm.js answers with its default options: attributes, status, modes, settings, colours.
const CSI_QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
const COLOUR_COMMANDS = [4, 10, 11, 12];

/**
 * The daemon answers queries and removes them from the stream. Should one get through all the same, an
 * answer from here would be typed into the program once for every viewer, and again on every replay.
 */
export function ignoreQueries({ parser }: Terminal): void {
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  for (const command of COLOUR_COMMANDS) parser.registerOscHandler(command, (body) => body.includes("?"));
}
