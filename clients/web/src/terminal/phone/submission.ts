import type { Entry } from "../../state/workspace.ts";
import type { Input } from "../input/input.ts";

/** A menu takes its choice as a key. It would ignore a paste, and take the Enter for its default. */
const CHOICE = /^(\S|\d\d)$/u;

/** Whether it answers a dialog with a key. The daemon then warns that it left the Enter out, as it should. */
export function isChoice({ ifDialog, text }: Input): boolean {
  return !!ifDialog && CHOICE.test(text ?? "");
}

/** The input that submits `text` to whatever now reads the terminal. Throws if that would pick the wrong thing. */
export async function submissionOf({ host, terminal }: Entry, text: string): Promise<Input> {
  const choice = CHOICE.test(text.trim()) ? text.trim() : undefined;
  const plain = choice ? { text: choice, enter: true } : { paste: text, enter: true };
  if (terminal.program?.state !== "blocked") return plain;

  const { program, dialog } = await host.client.call("terminal.dialog", { terminal: terminal.handle });
  if (!dialog || program?.since !== terminal.program.since) {
    throw new Error("The question has changed, so nothing was sent.");
  }
  if (!choice && program.reason === "permission") {
    throw new Error(
      "The program is asking for permission. Send the number or letter of a choice, or use the keys.",
    );
  }
  // With the dialog's id, the daemon leaves the Enter out if the text alone has answered it.
  const typed = choice || text.includes("\n") ? plain : { text, enter: true };
  return { ...typed, ifDialog: dialog.id };
}
