// Numbers as people type them. The decimal mark is a point or a comma, and digits are not grouped.

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** "1,500" is fifteen hundred in London and one and a half in Paris. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

const tidy = (text: string) => text.trim().replaceAll("−", "-");

/** Gives NaN for text that is not a number, or that could be either of two. */
export function parseNumber(text: string): number {
  const withPoint = tidy(text).replace(",", ".");
  return NUMBER.test(withPoint) && !AMBIGUOUS.test(tidy(text)) ? Number(withPoint) : Number.NaN;
}

/** If the text could be either of two numbers, the words that say so after a field's name. */
export function ambiguityOf(text: string): string | undefined {
  if (!AMBIGUOUS.test(tidy(text))) return undefined;
  const readAs = (mark: string) => Number(tidy(text).replace(",", mark));
  return `could mean ${readAs("")} or ${readAs(".")}: write one of those`;
}
