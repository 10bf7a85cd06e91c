// What a query matches in a text, and what replacing it gives.

export interface Query {
  text: string;
  matchesCase?: boolean;
  isWholeWord?: boolean;
  isRegex?: boolean;
}

export interface Span {
  start: number;
  end: number;
}

/** Throws a SyntaxError for a regular expression that is not one. `^` and `$` stand for the ends of a line. */
export function patternOf({ text, matchesCase, isWholeWord, isRegex }: Query): RegExp {
  const source = isRegex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const flags = matchesCase ? "gm" : "gim";
  const build = (letter: string, unicode: string) => {
    const alone = new RegExp(source, flags + unicode);
    return isWholeWord ? new RegExp(`(?<!${letter})(?:${source})(?!${letter})`, alone.flags) : alone;
  };
  try {
    return build("[\\p{L}\\p{M}\\p{N}_]", "u");
  } catch {
    // Unicode mode refuses what Python takes, such as `\-`, `\"` or a lone `{`.
    return build("\\w", "");
  }
}

/** Whether it repeats a group, or has so many repeats that matching could take very long. */
export function mayRunAway({ text, isRegex }: Query): boolean {
  return Boolean(isRegex) && /\)[*+{]|[*+{].*[*+{]/.test(text);
}

export function spansIn(text: string, pattern: RegExp, most: number): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (spans.length >= most) break;
    spans.push({ start: index, end: index + found.length });
  }
  return spans;
}

/** Replaces the match at `start`, or without one every match. With a regular expression, `$1`, `\n` and `\t` count. */
export function replaced(text: string, query: Query, replacement: string, start?: number): string {
  const all = patternOf(query);
  const pattern = start === undefined ? all : new RegExp(all, all.flags.replace("g", "y"));
  pattern.lastIndex = start ?? 0;
  if (!query.isRegex) return text.replace(pattern, () => replacement);
  const escapes: Record<string, string> = { n: "\n", t: "\t", "\\": "\\" };
  return text.replace(
    pattern,
    replacement.replace(/\\([nt\\])/g, (_, letter) => escapes[letter] as string),
  );
}
