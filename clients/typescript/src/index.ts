export { type ClientOptions, OrcaClient } from "./client.js";
export { OrcaError } from "./errors.js";
export type * from "./generated.js";
export { pair } from "./http.js";
export type { ClientState } from "./link.js";
export type { StreamEvent, StreamOptions, TerminalStream } from "./stream.js";
