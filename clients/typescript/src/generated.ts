// Generated from schemas/protocol.schema.json by `npm run generate`. Do not edit.

export interface Methods {
  "status.get": { params: Params; result: Status };
  "rpc.discover": { params: Params; result: Record<string, unknown> };
  "daemon.stop": { params: StopParams; result: StopResult };
  "terminal.create": { params: CreateParams; result: CreateResult };
  "terminal.list": { params: ListParams; result: ListResult };
  "terminal.show": { params: TerminalParams; result: ShowResult };
  "terminal.rename": { params: RenameParams; result: TerminalResult };
  "terminal.resize": { params: ResizeParams; result: TerminalResult };
  "terminal.signal": { params: SignalParams; result: TerminalResult };
  "terminal.send": { params: SendParams; result: SendResult };
  "terminal.read": { params: ReadParams; result: ReadResult };
  "terminal.search": { params: SearchParams; result: SearchResult };
  "terminal.commands": { params: CommandsParams; result: CommandsResult };
  "terminal.snapshot": { params: SnapshotParams; result: SnapshotResult };
  "terminal.wait": { params: WaitParams; result: WaitResult };
  "terminal.run": { params: RunParams; result: RunResult };
  "terminal.prompt": { params: PromptParams; result: PromptResult };
  "terminal.report": { params: ReportParams; result: ReportResult };
  "terminal.seen": { params: TerminalParams; result: TerminalResult };
  "terminal.explain": { params: TerminalParams; result: ExplainResult };
  "terminal.dialog": { params: TerminalParams; result: DialogResult };
  "terminal.restart": { params: RestartParams; result: RestartResult };
  "terminal.close": { params: TerminalParams; result: TerminalResult };
  "terminal.subscribe": { params: SubscribeParams; result: SubscribeResult };
  "terminal.ack": { params: AckParams; result: Result };
  "terminal.viewport": { params: ViewportParams; result: Result };
  "terminal.look": { params: LookParams; result: Result };
  "terminal.unsubscribe": { params: SubscriptionParams; result: Result };
  "events.subscribe": { params: Params; result: ListResult };
  "host.subscribe": { params: Params; result: Result };
  "agent.list": { params: Params; result: AgentList };
  "shell.list": { params: Params; result: ShellList };
  "settings.get": { params: Params; result: SettingsResult };
  "settings.set": { params: SettingsSetParams; result: SettingsResult };
  "project.add": { params: ProjectAddParams; result: ProjectResult };
  "project.list": { params: Params; result: ProjectList };
  "project.remove": { params: ProjectRemoveParams; result: ProjectResult };
  "pairing.create": { params: PairingParams; result: Pairing };
  "certificate.renew": { params: Params; result: Result };
  "pairing.withdraw": { params: WithdrawParams; result: WithdrawResult };
  "ui.link": { params: LinkParams; result: Link };
  "device.list": { params: Params; result: DeviceList };
  "device.rename": { params: DeviceRenameParams; result: DeviceResult };
  "device.revoke": { params: RevokeParams; result: DeviceResult };
  "environment.list": { params: Params; result: EnvironmentList };
  "environment.add": { params: EnvironmentAddParams; result: EnvironmentResult };
  "environment.remove": { params: EnvironmentParams; result: EnvironmentResult };
  "push.show": { params: Params; result: PushState };
  "push.subscribe": { params: PushSubscribeParams; result: PushState };
  "push.unsubscribe": { params: Params; result: PushState };
  "notify.test": { params: Params; result: NotifyTestResult };
}

export interface Notifications {
  "terminal.reset": Reset;
  "terminal.output": Output;
  "terminal.resized": Resized;
  "terminal.exited": Exited;
  "terminal.ended": Ended;
  "terminal.inputRejected": InputRejected;
  "terminal.changed": Changed;
  "host.changed": HostChanged;
}

export interface AckParams {
  subscription: number;
  /** The offset after the last byte handled. */
  offset: number;
}

/** A coding agent that has a profile. */
export interface Agent {
  name: string;
  /** What starts it. */
  command: string;
  /** Null if the daemon cannot find it. A login shell still may. */
  path: string | null;
}

export interface AgentList {
  agents: Array<Agent>;
}

/** What a phone installs in order to trust the daemon's own certificate. */
export interface Authority {
  url: string;
  /** Of that file, in hex. Compare it with what the phone shows. */
  sha256: string;
}

/** The process that calls. The CLI and the clients fill it in for a daemon on their own machine. */
export interface Caller {
  /** Its variables. Only `terminal.loginVariables` are taken. */
  env?: Record<string, string>;
  umask?: number | null;
  /** A terminal that must run at a lower priority gives a warning. */
  nice?: number | null;
}

/** A terminal appeared, changed or went. Changes in quick succession arrive as one. */
export interface Changed {
  /** `created`, `updated` or `removed`. */
  kind: string;
  terminal: Terminal;
}

/** One command of a terminal's shell. Its line numbers are cursors of `terminal.read`. */
export interface Command {
  /** Counts from 1 in each terminal. Pass it to `terminal.read` as `command`. */
  id: number;
  /** Null if not known, and for a launch with the `view` scope. */
  command: string | null;
  /** The folder in which it started. */
  cwd: string;
  startedAt: string;
  /** Null while it runs, and when its end was not seen. */
  durationMs: number | null;
  /** Null while it runs, and when not known. */
  exitCode: number | null;
  running: boolean;
  /** `typed`, `launch` or `run`. */
  source: string;
  /** `command` is only the start of a long text. */
  shortened: boolean;
  /** The first line of its prompt. */
  promptLine: number;
  /** The first line of its output. */
  outputLine: number;
  /** The line after its output. Null while it runs. */
  endLine: number | null;
}

export interface CommandsParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** At most this many, the newest. */
  limit?: number | null;
}

export interface CommandsResult {
  /** Oldest first. */
  commands: Array<Command>;
  /** Older commands have been dropped. */
  truncated: boolean;
  /** There are more commands than `limit`. */
  limited: boolean;
  /** Why commands may be missing, such as a shell with no marks. */
  warnings: Array<string>;
}

export interface CreateParams {
  /** Gives the folder and the runtime. */
  project?: string | null;
  /** Absolute, or relative to the project or else the home folder. */
  cwd?: string | null;
  title?: string | null;
  /** Width in cells. */
  cols?: number;
  /** Height in cells. */
  rows?: number;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** What the terminal is. Windows hosts only. */
  shell?: string | null;
  /** Text in the shell's language, run inside the shell. */
  command?: string | null;
  /** A program and its exact arguments, run inside the shell. */
  argv?: Array<string> | null;
  /** End the terminal with the program's own status. */
  exitWithCommand?: boolean;
  /** Add the hooks of the agent in `argv`, which report its answers whole. */
  hooks?: boolean;
  /** Keep its text on disk past the scrollback. Default: `terminal.log`. */
  log?: boolean | null;
  /** Repeating it returns the first terminal. */
  clientMutationId?: string | null;
  /** Return the plan and create nothing. */
  dryRun?: boolean;
  /** Gives the terminal its login variables. Never stored. */
  caller?: Caller | null;
  /** Take the rest of `caller.env` too, as if it were in `env`. */
  inheritEnv?: boolean;
}

export interface CreateResult {
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
  /** Absent for a dry run. */
  terminal?: Terminal;
  /** Only for a dry run. */
  plan?: Plan;
}

/** A paired device. */
export interface Device {
  id: string;
  name: string;
  /** `view`, `control`, or `owner` for a browser that `orca ui` signed in. */
  scope: string;
  createdAt: string;
  lastUsedAt: string | null;
}

export interface DeviceList {
  devices: Array<Device>;
}

export interface DeviceRenameParams {
  /** An id, or a name that only one device has. */
  device: string;
  name: string;
}

export interface DeviceResult {
  device: Device;
}

/** The screen of a program that is blocked. */
export interface Dialog {
  /** Pass it to `terminal.send` as `ifDialog`. Any input or new text changes it. */
  id: string;
  /** The visible rows, without the blank ones at either end. */
  lines: Array<string>;
}

export interface DialogResult {
  program: Program | null;
  /** Null unless the state is `blocked`. */
  dialog: Dialog | null;
  /** The agent's last message, where a hook gave it. */
  answer: string | null;
}

/** The stream is over for another reason than an exit. */
export interface Ended {
  subscription: number;
  /** `closed`, `evicted` or `error`. */
  reason: string;
}

/** Another machine's daemon that this one has paired with. */
export interface Environment {
  name: string;
  url: string;
  /** SHA-256 of the pinned certificate, in hex. */
  fingerprint: string | null;
  scope: string;
}

export interface EnvironmentAddParams {
  name: string;
  /** The code or link from the other machine's `orca pair`. */
  pairingCode: string;
  /** How that host lists this one. Default: its host name. */
  deviceName?: string | null;
}

export interface EnvironmentList {
  environments: Array<Environment>;
}

export interface EnvironmentParams {
  name: string;
}

export interface EnvironmentResult {
  environment: Environment;
}

/** The program has ended or was lost. It follows the last byte and ends the stream. */
export interface Exited {
  subscription: number;
  exitCode: number | null;
  signal: string | null;
  /** Another program has started. Subscribe to follow it. */
  restarted?: boolean;
}

export interface ExplainResult {
  program: Program | null;
  /** The opinion that the state rests on. */
  winner: Opinion | null;
  /** One for each source, in falling rank. */
  opinions: Array<Opinion>;
  /** The name of the profile that recognises the program. */
  profile: string | null;
  /** As the agent's hooks reported it. */
  session: string | null;
  /** Profile files that cannot be used. */
  warnings: Array<string>;
}

/** Something other than a terminal may have changed, so fetch it again. */
export interface HostChanged {
  /** `projects` or `settings`, and for the owner `devices` or `environments`. */
  topic: string;
}

/** Terminals run on the daemon's own system. */
export interface HostRuntime {
  kind: "host";
}

/** A binary input frame was not taken. */
export interface InputRejected {
  subscription: number;
  /** An error code. */
  code: string;
}

export interface Link {
  /** Opens the web UI. The one-time code is in its fragment, as `#code=`. */
  url: string;
  expiresAt: string;
}

export interface LinkParams {
  /** Its login variables go to the terminals of local browsers. */
  caller?: Caller | null;
}

export interface ListParams {
  project?: string | null;
}

export interface ListResult {
  /** Oldest first. */
  terminals: Array<Terminal>;
}

export interface LookParams {
  subscription: number;
  /** True lasts a minute, or until the subscription ends. */
  looking?: boolean;
}

/** A line that a search found. */
export interface Match {
  /** The handle. */
  terminal: string;
  title: string | null;
  /** The whole line, with soft wraps joined. Untrusted text. */
  line: string;
  /** The start and end, in code points, of its first 256 matches. */
  spans: Array<Array<number>>;
  /** Where it is: `log`, `scrollback`, `screen` or `alternate`. */
  source: string;
  /** A read from this `cursor` starts with it. Null if none does. */
  cursor: number | null;
  /** A read with this `limit` starts with it: 1 is the last line. */
  fromEnd: number | null;
  /** The row of the visible screen at which it starts, from 0. */
  row: number | null;
  /** With `context`: the lines above, back to the previous match. */
  before: Array<string>;
  /** With `context`: the lines below, up to the next match. */
  after: Array<string>;
  /** How many lines of this terminal were searched before it. */
  index: number;
}

export interface NotifyTestResult {
  /** The notifiers that took it: `push`, `command`. */
  delivered: Array<string>;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

/** What one source says of a program's state. */
export interface Opinion {
  /** `report`, `profile`, `tty` or `output`. */
  source: string;
  /** What was seen, such as the name of a profile's rule. */
  rule: string;
  /** Null if this source has nothing to say. */
  state: string | null;
  reason: string | null;
  message: string | null;
}

/** Bytes starting at `offset`, with no gap or overlap. */
export interface Output {
  subscription: number;
  offset: number;
  data: string;
}

/** The body of `POST /pair`. */
export interface PairRequest {
  code: string;
  /** How `device.list` shows the device. */
  name?: string | null;
}

/** The answer to `POST /pair`. */
export interface PairResponse {
  token: string;
  device: Device;
}

export interface Pairing {
  /** Opens the web UI. The one-time code is in its fragment, as `#code=`. */
  url: string;
  expiresAt: string;
  /** Works once. It carries the address and the certificate's fingerprint. */
  code: string;
  /** The QR code of `url`, without margin: rows of `1` (dark) and `0`. */
  qr: Array<string>;
  /** Null if there is none that would help. */
  authority?: Authority | null;
  warnings?: Array<string>;
}

export interface PairingParams {
  scope?: "control" | "view";
  /** For the device. It wins over the name that the device gives. */
  name?: string | null;
}

/** No parameters. */
export type Params = Record<string, never>;

/** What a create would start. */
export interface Plan {
  shell: string;
  /** The process that owns the PTY. */
  argv: Array<string>;
  cwd: string;
  /** Variables set on top of the daemon's environment. */
  env: Record<string, string>;
  /** Variables of the daemon's that are withheld. */
  unsetEnv: Array<string>;
  /** Typed once the shell is ready. */
  input: string | null;
  /** Private files that carry what cannot be typed, by path. */
  files: Record<string, string>;
}

/** What runs in the foreground of a terminal, and whether it needs anyone. */
export interface Program {
  /** What a person would call it, such as `vim` or `pytest`. */
  name: string;
  /** `starting`, `working`, `blocked`, `done`, `idle`, `error` or `unknown`. */
  state: string;
  /** For `blocked`: `permission`, `question` or `auth`. */
  reason: string | null;
  /** One line for people, such as the question. Untrusted text. */
  message: string | null;
  /** What the state rests on: `report`, `profile`, `tty` or `output`. */
  source: string;
  /** When the state began. */
  since: string;
  /** A percentage, if the program reports one. */
  progress?: number | null;
}

/** A named folder and the runtime that its terminals use. */
export interface Project {
  name: string;
  path: string;
  runtime: ProjectRuntime;
}

export interface ProjectAddParams {
  name: string;
  /** An absolute folder, as the runtime names it. */
  path: string;
  runtime?: HostRuntime | WslRuntime | SshRuntime | null;
}

export interface ProjectList {
  projects: Array<Project>;
}

export interface ProjectRemoveParams {
  name: string;
}

export interface ProjectResult {
  project: Project;
}

/** Where a project's terminals run. */
export interface ProjectRuntime {
  /** `host`, `wsl` or `ssh`. */
  kind: string;
  distro?: string | null;
  host?: string | null;
  user?: string | null;
  port?: number | null;
  configFile?: string | null;
}

export interface PromptParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** It may have several lines. */
  text: string;
  /** Return when the turn has settled, with its answer. */
  wait?: boolean;
  /** For the program to be ready, and the turn. */
  timeoutMs?: number;
  /** Repeating it types nothing again. */
  clientMutationId?: string | null;
}

export interface PromptResult {
  /** The turn ended in `done` or `idle`. Always false without `wait`. */
  completed: boolean;
  /** The prompt was typed, and Enter pressed. */
  submitted: boolean;
  /** The output offset at that moment; pass it to `terminal.wait` as `since`. */
  offset: number;
  program: Program | null;
  /** Null without `wait`, and when nothing was submitted. */
  answer: string | null;
  /** `report`: the agent's own words. `screen`: what it drew. */
  answerSource: string | null;
  /** Part of the answer may be missing. */
  truncated: boolean;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
  /** Why not: `blocked`, `error`, `exited` or `timeout`. */
  reason?: string;
  /** For `exited`: the program's status. */
  exitCode?: number | null;
}

/** The keys of a browser's `PushSubscription`. */
export interface PushKeys {
  /** In URL-safe Base64. */
  p256dh: string;
  /** In URL-safe Base64. */
  auth: string;
}

export interface PushState {
  /** The `applicationServerKey` to subscribe with, in URL-safe Base64. */
  publicKey: string;
  /** Where this caller's pushes go, if it gets any. */
  endpoint: string | null;
}

export interface PushSubscribeParams {
  /** The push service's `https` address. */
  endpoint: string;
  keys: PushKeys;
}

export interface ReadParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Return the visible rows instead of logical lines. */
  screen?: boolean;
  /** Return completed lines from this `nextCursor` on. */
  cursor?: number | null;
  /** At most this many: the last, or with `cursor` the first. */
  limit?: number | null;
  /** Only the output of the command with this id. */
  command?: number | "last" | null;
}

export interface ReadResult {
  lines: Array<string>;
  /** Pass it as `cursor` to get the lines that follow. */
  nextCursor: number;
  /** Some lines are missing, or with `cursor` may have come twice. */
  truncated: boolean;
  /** There are more lines than `limit`, or than one read takes from a log. */
  limited: boolean;
}

export interface RenameParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Null or empty removes the title. */
  title: string | null;
}

export interface ReportParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** `unknown` withdraws an earlier report. */
  state?: "blocked" | "done" | "error" | "idle" | "starting" | "unknown" | "working" | null;
  /** For `blocked`. */
  reason?: "auth" | "permission" | "question" | null;
  /** For people. It is made one line of at most 512 characters. */
  message?: string | null;
  /** The agent's last message. Its last 1 Mi characters are kept. */
  answer?: string | null;
  /** The agent's own name for the conversation. */
  session?: string | null;
}

export interface ReportResult {
  terminal: Terminal;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

/** Reset your emulator, set its size and write `ansi`. Output continues at `offset`. */
export interface Reset {
  subscription: number;
  offset: number;
  epoch: number;
  cols: number;
  rows: number;
  ansi: string;
}

export interface ResizeParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Width in cells. */
  cols: number;
  /** Height in cells. */
  rows: number;
}

/** The size from `offset` on, at its true place in the stream. */
export interface Resized {
  subscription: number;
  offset: number;
  cols: number;
  rows: number;
}

export interface RestartParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Continue its agent's conversation, in place of the launch. */
  resume?: boolean;
  /** First end its processes, as a close does, even if it is running. */
  force?: boolean;
  /** Repeating it starts nothing again. */
  clientMutationId?: string | null;
  /** Gives the terminal its login variables. Never stored. */
  caller?: Caller | null;
}

export interface RestartResult {
  terminal: Terminal;
  /** Where the output of the new program begins. */
  offset: number;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

/** An empty object. */
export type Result = Record<string, never>;

export interface RevokeParams {
  /** An id, or a name that only one device has. */
  device: string;
}

export interface RunParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Text in the shell's language; it may have several lines. */
  command: string;
  timeoutMs?: number;
  /** Repeating it follows the first run. */
  clientMutationId?: string | null;
}

export interface RunResult {
  completed: boolean;
  /** The command's status, or the shell's if the command ended it. */
  exitCode: number | null;
  /** The command's own output, rendered as text. */
  output: string;
  /** The start of the output was dropped. */
  truncated: boolean;
  durationMs: number;
  /** Why it gave up: `timeout` or `exited`. */
  reason?: string;
}

export interface SearchParams {
  /** An RE2 pattern, tried on each rendered line. */
  pattern: string;
  /** Search only this one. Default: all. */
  terminal?: string | null;
  /** Search only this project's terminals. */
  project?: string | null;
  /** At most this many matches: the first. */
  limit?: number;
  /** At most this many from each terminal. */
  limitPerTerminal?: number | null;
  ignoreCase?: boolean;
  /** The pattern is plain text. */
  literal?: boolean;
  /** Find the lines that do not match. */
  invert?: boolean;
  /** Lines to include before and after each match. */
  context?: number;
  /** Only count: `matches` stays empty, and `limit` does not apply. */
  count?: boolean;
  /** Go on from the `nextPage` of the same search. */
  page?: string | null;
}

export interface SearchResult {
  /** By terminal, oldest first, and in the order printed. */
  matches: Array<Match>;
  searched: Array<Searched>;
  /** There are more matches than the limits, or one reply, allow. */
  limited: boolean;
  /** Some text could not be searched, so a match may be missing. */
  truncated: boolean;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
  /** If it stopped for lack of room: pass it as `page`. */
  nextPage?: string | null;
}

/** A terminal that a search went through. */
export interface Searched {
  /** The handle. */
  terminal: string;
  title: string | null;
  /** How many lines were found in it, within the limits, with earlier pages. */
  count: number;
  /** Some of its text is no longer kept, or there was no time for it. */
  truncated: boolean;
}

/** The parts go in this order: `interrupt`, `text`, `paste`, `keys`, `enter`. */
export interface SendParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Sent as it is. */
  text?: string | null;
  /** Sent as a paste, bracketed if the program asked for that. */
  paste?: string | null;
  /** Named keys, such as `Enter`, `Up`, `F5`, `C-c` and `M-x`. */
  keys?: Array<string>;
  /** Press Enter, apart from the text, so that a TUI takes it as a submit. */
  enter?: boolean;
  /** Press Ctrl-C at once, and drop input that is still queued. */
  interrupt?: boolean;
  /** Type as this subscriber, so its viewport applies. */
  subscription?: number | null;
  /** Refuse unless this process is in the foreground. */
  ifForegroundPid?: number | null;
  /** Repeating it sends nothing again. */
  clientMutationId?: string | null;
  /** Send a paste with Enter even while a permission dialog is open. */
  force?: boolean;
  /** Refuse unless `terminal.dialog` would still give this id. */
  ifDialog?: string | null;
}

export interface SendResult {
  /** Bytes queued, in order. */
  bytesWritten: number;
  /** The output offset before the input; pass it to `terminal.wait` as `since`. */
  offset: number;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

export interface SettingsResult {
  /** Every setting by section, defaults included. */
  settings: Record<string, Record<string, unknown>>;
  /** The host's `config.toml`. */
  path: string;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

export interface SettingsSetParams {
  /** Section and name, such as `terminal.shell`. */
  key: string;
  /** Null restores the default. */
  value: string | number | boolean | Array<string> | null;
}

/** An installed shell. */
export interface Shell {
  /** A value for the `terminal.shell` setting. */
  name: string;
  path: string;
  /** A create with no `shell` gets this one. */
  default: boolean;
  /** The `shell` parameter that picks it, if any does. */
  selectableAs: string | null;
}

export interface ShellList {
  shells: Array<Shell>;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
}

export interface ShowResult {
  terminal: Terminal;
  /** Where the output stands; a wait can take it as `since`. */
  offset?: number | null;
  epoch?: number | null;
}

export interface SignalParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** `SIGINT`, `INT` or a number. */
  signal: string | number;
}

export interface SnapshotParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Lines of scrollback to include. Default: all. */
  scrollback?: number | null;
}

export interface SnapshotResult {
  /** Write it to a fresh emulator of this size. */
  ansi: string;
  /** Where the stream carries on. */
  offset: number;
  epoch: number;
  cols: number;
  rows: number;
}

/** Terminals run on another machine, through the system's OpenSSH client. */
export interface SshRuntime {
  kind: "ssh";
  host: string;
  user?: string | null;
  port?: number | null;
  configFile?: string | null;
}

/** Why a new terminal's shell has not shown its prompt, or started its `command` or `argv`. */
export interface Startup {
  /** `starting`, `question`, `stuck`, `handed_over` or `abandoned`. */
  state: string;
  /** The cause and the remedy. It may quote untrusted text. */
  message: string;
}

export interface Status {
  version: string;
  protocolVersion: number;
  /** Names this home. It is the same after a restart. */
  runtimeId: string;
  /** `linux`, `darwin` or `win32`. */
  hostPlatform: string;
  capabilities: Array<string>;
  /** What the caller should know although the call succeeded. */
  warnings: Array<string>;
  /** The caller's: `view`, `control` or `owner`. */
  scope: string;
  hostname: string;
  pid: number;
  runningTerminals: number;
  logPath: string;
  /** Where paired devices reach this host. */
  remoteUrl: string | null;
  /** `compiled` or `python`. A host without `status.screen-engine.v1` does not say. */
  screenEngine?: string | null;
}

export interface StopParams {
  /** End every terminal instead of leaving it running. */
  closeTerminals?: boolean;
}

export interface StopResult {
  /** How many live on. */
  runningTerminals: number;
  /** How many were ended, or end with the daemon. */
  closedTerminals: number;
  /** What the caller should know although the call succeeded. */
  warnings?: Array<string>;
}

export interface SubscribeParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  /** Carry on from here. Without it the stream starts with a reset. */
  offset?: number | null;
  /** The epoch that `offset` belongs to. */
  epoch?: number | null;
  /** Lines of scrollback in a reset. Default: all. */
  scrollback?: number | null;
  /** `binary` sends output as binary frames. */
  encoding?: "binary" | "json";
  /** Pause the program rather than fall behind. Needs `control`. */
  lossless?: boolean;
  /** The most unacknowledged bytes. */
  window?: number | null;
  viewport?: Viewport | null;
}

export interface SubscribeResult {
  subscription: number;
  /** Where the stream starts. */
  offset: number;
  epoch: number;
}

export interface SubscriptionParams {
  subscription: number;
}

/** A terminal as it is now. */
export interface Terminal {
  /** Names the terminal for its whole life, across restarts. */
  handle: string;
  /** Assigned by a caller. */
  title: string | null;
  /** Set by the program. */
  programTitle: string | null;
  /** `running`, `exited` or `lost`. */
  status: string;
  /** `working`, `idle`, or `attention`: a bell, or blocked, done or error. */
  activity: string;
  /** The shell's process id. */
  pid: number;
  /** The leader of the foreground job, where known. */
  foregroundPid: number | null;
  /** The shell that the terminal is. */
  shell: string;
  /** The present working folder. */
  cwd: string;
  project: string | null;
  cols: number;
  rows: number;
  /** Null while running, after a signal, and when not known. */
  exitCode: number | null;
  /** The signal that ended the program, such as `SIGKILL`. */
  signal: string | null;
  createdAt: string;
  lastOutputAt: string | null;
  exitedAt: string | null;
  /** Null at a shell's prompt and after the exit. */
  program?: Program | null;
  /** The program's last one, until it is seen. Untrusted. */
  notification?: string | null;
  /** The machine that `cwd` is on, if not this host. Untrusted. */
  cwdHost?: string | null;
  /** The folder on the host that holds its log, if it has one. */
  logPath?: string | null;
  /** Of the latest `terminal.restart`. */
  restartedAt?: string | null;
  /** Its launch is stored. If not, a restart gives a plain shell. */
  restartable?: boolean;
  /** It has an agent's conversation that a restart can `resume`. */
  resumable?: boolean;
  /** The newest of `terminal.commands`. It may be running. */
  lastCommand?: Command | null;
  /** It, its launch or a long command has failed, and that is not yet seen. */
  failed?: boolean;
  /** Null once the shell is ready and its launch is typed. */
  startup?: Startup | null;
}

export interface TerminalParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
}

export interface TerminalResult {
  terminal: Terminal;
}

/** The size that a subscriber wants while it is the one typing. */
export interface Viewport {
  /** Width in cells. */
  cols: number;
  /** Height in cells. */
  rows: number;
}

export interface ViewportParams {
  subscription: number;
  /** Width in cells. */
  cols: number;
  /** Height in cells. */
  rows: number;
}

export interface WaitParams {
  /** A handle, an assigned title or a unique prefix. */
  terminal: string;
  for: "blocked" | "exit" | "idle" | "launched" | "prompt" | "settled" | "text" | "tui-idle";
  /** For `text`: an RE2 pattern, tried on each rendered line. */
  pattern?: string | null;
  /** Only output after this offset counts. */
  since?: number | null;
  /** For `text`: the output after this offset counts as well as the screen. */
  alsoSince?: number | null;
  /** For `idle` and `tui-idle`: how long it must be quiet. */
  idleMs?: number;
  timeoutMs?: number;
  /** Give up, with its status, once the foreground program ends. */
  whileRunning?: boolean;
}

export interface WaitResult {
  satisfied: boolean;
  /** Of the terminal or command that ended. */
  exitCode?: number | null;
  signal?: string | null;
  /** For `text`: what the pattern matched. */
  match?: string;
  /** For `text`: the whole line. */
  line?: string;
  /** It gave up, and `since` had already left the ring. */
  truncated?: boolean;
  /** Why it gave up: `timeout`, `exited` or `not_launched`. */
  reason?: string;
  /** Why the terminal's launch has not started. */
  warnings?: Array<string>;
  /** As it is when the wait ends. */
  program?: Program | null;
  /** For `settled`: the agent's last message, from a hook. */
  answer?: string;
}

export interface WithdrawParams {
  /** A code or link from `pairing.create` or `ui.link`. */
  code: string;
}

export interface WithdrawResult {
  /** False if it had been used, or had expired. */
  withdrawn: boolean;
}

/** Terminals run in a WSL distro. */
export interface WslRuntime {
  kind: "wsl";
  distro: string;
}
