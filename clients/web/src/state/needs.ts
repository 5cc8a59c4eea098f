// What a terminal needs of a person, if anything.

import type { Terminal } from "orca-daemon-client";

export type Tone = "idle" | "working" | "attention" | "done" | "failed";

/** The most urgent first. */
export const KINDS = ["blocked", "error", "failed", "done", "notification", "bell"] as const;

export interface Need {
  kind: (typeof KINDS)[number];
  tone: Tone;
  label: string;
  /** The question, the error or the notification. A program's text, and it may be empty. */
  text: string;
  /** When it began, in milliseconds. The daemon has no time for a bell or a notification. */
  since: number | undefined;
  /** Differs whenever the terminal calls anew. */
  key: string;
}

const BLOCKED_ON: Record<string, string> = {
  permission: "Permission",
  question: "Question",
  auth: "Sign-in",
};

export function needOf(terminal: Terminal): Need | undefined {
  const { program, notification, status, activity } = terminal;
  const need = (
    kind: Need["kind"],
    tone: Tone,
    label: string,
    text?: string | null,
    since?: number,
  ): Need => {
    return { kind, tone, label, text: text ?? "", since, key: `${kind} ${since ?? text}` };
  };
  if (program) {
    const [text, since] = [program.message || notification, Date.parse(program.since)];
    const { state, reason } = program;
    if (state === "blocked")
      return need(state, "attention", BLOCKED_ON[reason ?? ""] ?? "Blocked", text, since);
    if (state === "error") return need(state, "failed", "Error", text, since);
    if (state === "done") return need(state, "done", "Done", text, since);
  }
  if (terminal.failed) return need("failed", "failed", "Failed", failureOf(terminal), endOf(terminal));
  if (status !== "running" || activity !== "attention") return undefined;
  if (notification) return need("notification", "attention", "Needs attention", notification);
  return need("bell", "attention", "Needs attention", "It rang the bell.");
}

function failureOf({ signal, status, lastCommand, exitCode }: Terminal): string {
  if (signal) return `Ended by ${signal}`;
  const code = status === "running" ? lastCommand?.exitCode : exitCode;
  const command = status === "running" && code != null && lastCommand?.command;
  return code == null ? "A command failed" : `Exit status ${code}${command ? `: ${command}` : ""}`;
}

function endOf({ exitedAt, lastCommand }: Terminal): number | undefined {
  if (exitedAt) return Date.parse(exitedAt);
  return lastCommand?.durationMs == null
    ? undefined
    : Date.parse(lastCommand.startedAt) + lastCommand.durationMs;
}
