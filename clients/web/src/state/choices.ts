// Reading the answers that a dialog offers from its screen. What is not clearly an answer gets no button.

import type { SendParams } from "orca-daemon-client";

export type Reply = Pick<SendParams, "text" | "keys" | "enter">;

export interface Choice {
  label: string;
  /** The key that picks it. */
  key: string;
  reply: Reply;
}

const NUMBERED = /^\s*(?:([❯›>●▶→])\s*)?([1-9])[.)]\s+(\S.*)$/;
const POINTED = /^\s*(?:[❯›]\s+\S|[>●▶→]\s*[1-9][.)]\s)/;
const MENU_LINES = 16;
const YES_OR_NO = /\(y\)es\/\(n\)o|[[(]y(es)?\/no?[\])/]/i;
/** Room under a menu for its hints. A list further up is part of the conversation. */
const MOST_LINES_BELOW = 6;

/** The screen without its frames and empty stretches, which would not survive being wrapped. */
export function unframed(lines: string[]): string[] {
  const bare = lines.map((line) =>
    line
      .replace(/^\s*[│┃║] ?/, "")
      .replace(/[─━═╌]{4,}/g, "──")
      .replace(/[│┃║]$/, "")
      .trimEnd()
      .replace(/^[\s\u2500-\u259f]+$/, ""),
  );
  const kept = bare.filter((line, index) => line || bare[index - 1]);
  return kept.at(-1) ? kept : kept.slice(0, -1);
}

/** Whether Enter would pick from a menu, whatever has been typed. */
export function showsMenu(lines: string[]): boolean {
  return lines.slice(-MENU_LINES).some((line) => POINTED.test(line));
}

export function choicesIn(lines: string[], reason: string | null): Choice[] {
  const yesOrNo = lines.at(-1)?.match(YES_OR_NO);
  if (yesOrNo) {
    return ["Yes", "No"].map((label) => {
      const word = label.toLowerCase();
      const key = word.charAt(0);
      return { label, key, reply: { text: yesOrNo[1] ? word : key, enter: true } };
    });
  }
  let menu: RegExpMatchArray[] = [];
  let below = 0;
  for (const line of lines) {
    const match = line.match(NUMBERED);
    if (match?.[2] === "1") menu = [];
    below++;
    if (match && Number(match[2]) === menu.length + 1) {
      menu.push(match);
      below = 0;
    }
  }
  // A menu with a pointer acts on the digit itself. One without reads a line, and Enter there must not approve.
  const pointed = menu.some(([, pointer]) => pointer);
  const plausible = pointed ? below <= MOST_LINES_BELOW : below <= 1 && reason !== "permission";
  if (menu.length < 2 || !plausible) return [];
  return menu.map(([, , key = "", label = ""]) => ({ label, key, reply: { text: key, enter: !pointed } }));
}
