import { Lexer, type Token } from "marked";

export interface Heading {
  /** From 1 to 6. */
  level: number;
  /** As it is written, with its Markdown. */
  markup: string;
}

const MAY_HAVE_HEADING = /#|^ {0,3}[=-]+\s*$|<h[1-6]/im;
const HTML_HEADING = /<h([1-6])\b[^>]*>(.*?)(?:<\/h\1|$)/gis;

/** Those of a Markdown text, in any spelling. A line in a code block, a comment or a quotation is none. */
export function headingsIn(source: string): Heading[] {
  if (!MAY_HAVE_HEADING.test(source)) return [];
  try {
    return new Lexer().blockTokens(source.replace(/\r\n?/g, "\n"), []).flatMap(headingsOf);
  } catch {
    // Thousands of nested quotes or lists overflow the parser's stack.
    return [];
  }
}

function headingsOf(token: Token): Heading[] {
  if (token.type === "heading") return [{ level: token.depth, markup: token.text }];
  if (token.type !== "html") return [];
  const found = token.raw.replace(/<!--.*?(-->|$)/gs, "").matchAll(HTML_HEADING);
  return [...found].map(([, level, markup = ""]) => ({ level: Number(level), markup }));
}

/** `source` with its first line as a heading of this level. */
export function withHeading(source: string, level: number): string {
  return source.replace(/^\s*(#+[ \t]*)?/, `${"#".repeat(level)} `);
}
