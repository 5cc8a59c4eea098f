// How a terminal is put into words, wherever it appears.

import type { Terminal } from "orca-daemon-client";

export function nameOf({ title, programTitle, shell }: Terminal): string {
  return title || programTitle || shell;
}

export function wantsAttention({ status, activity }: Terminal): boolean {
  return status === "running" && activity === "attention";
}

export interface Condition {
  tone: "idle" | "working" | "attention" | "done" | "failed";
  label: string;
}

export function conditionOf(terminal: Terminal): Condition {
  const { status, activity, exitCode, signal } = terminal;
  if (status === "lost") return { tone: "failed", label: "Lost" };
  if (status !== "running") {
    const label = signal ?? (exitCode === null ? "Exited" : `Exited ${exitCode}`);
    return { tone: exitCode === 0 ? "done" : "failed", label };
  }
  if (wantsAttention(terminal)) return { tone: "attention", label: "Needs attention" };
  return activity === "working" ? { tone: "working", label: "Working" } : { tone: "idle", label: "Idle" };
}

export function endingOf({ status, exitCode, signal }: Terminal): string {
  if (status === "lost") return "This terminal was lost when its host went down. This is its last screen.";
  if (signal) return `The program was ended by ${signal}.`;
  return exitCode === null ? "The program has exited." : `The program exited with status ${exitCode}.`;
}
