import type { Completion } from "../../protocol/kernel.js";

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

/** What a beginner reaches for before any cell has run. */
const COMMON_WORDS = {
  python: `False None True and assert break class continue def elif else enumerate except finally float for from import
    input isinstance lambda len list max min print raise range return reversed round sorted sum while with yield zip`,
  javascript: `Array JSON Math Number Object Promise String async await break catch class console const continue else
    false for function import let new null return switch throw true typeof undefined while`,
};

/**
 * What the word before the cursor could become: what the live context knows, and the words of the page's code, which
 * may not have run yet.
 */
export function candidates(
  before: string,
  language: string,
  sources: string[],
  live: Completion | undefined,
): { start: number; texts: string[] } {
  const wordStart = before.length - (/[\p{ID_Continue}$]*$/u.exec(before.slice(-100))?.[0].length ?? 0);
  const start = live?.matches.length ? live.start : wordStart;
  const typed = before.slice(start);
  const texts = live?.matches.map(({ text }) => text) ?? [];
  const isMember = before.charAt(start - 1) === ".";
  if (start === wordStart && typed && !(isMember && texts.length > 0)) {
    const common = isMember ? "" : COMMON_WORDS[language === "python" ? "python" : "javascript"];
    texts.push(...([...sources, common].join("\n").match(WORD) ?? []).filter((word) => word.startsWith(typed)));
  }
  return { start, texts: [...new Set(texts)].filter((text) => text !== typed).sort() };
}
