// How a terminal is put into words, wherever it appears.

import type { Terminal } from "orca-daemon-client";
import { needOf, type Tone } from "./needs.ts";

export function programOf({ program, shell }: Terminal): string {
  return program?.name ?? shell;
}

export function nameOf(terminal: Terminal): string {
  const { title, programTitle, cwd } = terminal;
  return title || programTitle || `${programOf(terminal)} in ${cwd.match(/([^/\\]+)[/\\]*$/)?.[1] ?? cwd}`;
}

/** What tells a terminal from others in its folder, where its name does not say so already. */
export function remarksOn({ title, programTitle, program, lastCommand }: Terminal): string[] {
  const remarks = [title || programTitle ? program?.name : lastCommand?.command, title && programTitle];
  return remarks.filter((remark): remark is string => !!remark);
}

export interface Condition {
  tone: Tone;
  label: string;
}

export function conditionOf(terminal: Terminal): Condition {
  const { status, activity, exitCode, signal, program } = terminal;
  if (status === "lost") return { tone: "failed", label: "Lost" };
  if (status !== "running") {
    const label = signal ?? (exitCode === null ? "Exited" : `Exited ${exitCode}`);
    return { tone: exitCode === 0 ? "done" : "failed", label };
  }
  const need = needOf(terminal);
  if (need) return need;
  if (program?.state === "starting") return { tone: "working", label: "Starting" };
  if (program?.state === "idle") return { tone: "idle", label: "Idle" };
  if (program?.state === "working" || activity === "working") {
    return { tone: "working", label: program?.progress == null ? "Working" : `${program.progress}%` };
  }
  return { tone: "idle", label: program ? "Running" : "Idle" };
}

export function endingOf({ status, exitCode, signal }: Terminal): string {
  if (status === "lost") return "This terminal was lost when its host went down. This is its last screen.";
  if (signal) return `The program was ended by ${signal}.`;
  return exitCode === null ? "The program has exited." : `The program exited with status ${exitCode}.`;
}

/** Such as `now`, `5 min` or `2 d`. Another host's clock may be ahead of this one. */
export function ageOf(since: number): string {
  const minutes = Math.floor((Date.now() - since) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

export function scopeLabel(scope: string): string {
  return { control: "Watch and type", view: "Watch only", owner: "Owner" }[scope] ?? scope;
}
