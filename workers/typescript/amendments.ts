// Text that is added to TypeScript before Sucrase reads it, where its output would otherwise act unlike tsc's.

import { parse } from "sucrase/dist/esm/parser/index.js";
import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";

type Token = ReturnType<typeof parse>["tokens"][number] & { text: string };
type Insertion = [position: number, text: string];

const MAY_NEED_IT = /\bconstructor\s*\(|^[ \t;]*[([`]/m;
const MODIFIER = /^(public|private|protected|readonly|override)$/;
const STARTS_TYPE_STATEMENT = /^(type|interface|declare|namespace|export)$/;

export function tokensOf(source: string): Token[] {
  const { tokens } = parse(source, false, true, false);
  return tokens.map((token) => Object.assign(token, { text: source.slice(token.start, token.end) }));
}

export function amend(source: string): string {
  if (!MAY_NEED_IT.test(source)) return source;
  const tokens = tokensOf(source);
  const insertions = [...parameterFields(tokens), ...separators(tokens, source)].sort(([a], [b]) => a - b);
  const pieces = insertions.map(([position, text], index) => source.slice(insertions[index - 1]?.[0], position) + text);
  return pieces.join("") + source.slice(insertions.at(-1)?.[0]);
}

/** Parameter properties are a class's first fields, which shows in the order of an instance's keys. */
function parameterFields(tokens: Token[]): Insertion[] {
  const insertions: Insertion[] = [];
  const open: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const { type, text } = token;
    if (type === TokenType.braceL || type === TokenType.dollarBraceL || type === TokenType.parenL) open.push(token);
    if (type === TokenType.braceR || type === TokenType.parenR) open.pop();
    const [body, parameters] = open.slice(-2);
    const isName = type === TokenType.name && !token.isType && !MODIFIER.test(text);
    const followsModifier = isName && MODIFIER.test(tokens[index - 1]?.text ?? "") && parameters?.text === "(";
    if (followsModifier && body && tokens[tokens.indexOf(parameters) - 1]?.text === "constructor") {
      insertions.push([body.end, `${text};`]);
    }
  }
  return insertions;
}

/** A type's declaration may be all that keeps a line without a semicolon from running on into a `(` or `[` below. */
function separators(tokens: Token[], source: string): Insertion[] {
  const insertions: Insertion[] = [];
  let isInStatement = false;
  for (const [index, { isType, text, start }] of tokens.entries()) {
    const previous = tokens[index - 1];
    if (!previous) continue;
    if (isType) isInStatement ||= STARTS_TYPE_STATEMENT.test(text) && source.slice(previous.end, start).includes("\n");
    else {
      if (isInStatement && /^[([`]/.test(text)) insertions.push([previous.end, previous.text === ";" ? ";" : ";;"]);
      isInStatement = false;
    }
  }
  return insertions;
}
