// Reads from unfinished code what the caret is on, and which call it is in.

const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
const TEXT = String.raw`"[^"\\\n]*"|'[^'\\\n]*'`;
/** Names and plain indexes, as in `rows[0].name`. One that follows a call is no chain: its value is not known. */
const CHAIN = new RegExp(
  String.raw`(?<![\p{ID_Continue}$)\]]|[^.]\.\s*)(?:${NAME}|(?:${TEXT})(?=\.))(?:\??\.${NAME}|\[(?:-?\d+|${TEXT})\])*$`,
  "u",
);
const LOOK_BEHIND = 300;

/** Each match is a comment, a string, which may still be open, or a mark. */
const tokens = (comments: string, longStrings: string) =>
  new RegExp(String.raw`(${comments})|(${longStrings}|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|[()[\]{},]`, "gs");
const PYTHON = tokens(String.raw`#[^\n]*`, `""".*?(?:"""|$)|'''.*?(?:'''|$)`);
const JAVASCRIPT = tokens(String.raw`//[^\n]*|/\*.*?(?:\*/|$)`, "`(?:\\\\.|[^`\\\\])*`?");

const tokensOf = (code: string, language: string) => code.matchAll(language === "python" ? PYTHON : JAVASCRIPT);

export interface Call {
  callee: string;
  /** Where the callee begins. */
  start: number;
  /** Which argument the caret is in, from 0, and its name if it has one. */
  index: number;
  keyword?: string;
}

/** The chain that ends with the word at this offset. There is none in a comment or a string. */
export function chainAt(code: string, offset: number, language: string): { text: string; start: number } | undefined {
  const end = offset + (/^[\p{ID_Continue}$]*/u.exec(code.slice(offset, offset + LOOK_BEHIND))?.[0].length ?? 0);
  const before = code.slice(0, end);
  for (const { 0: token, 1: comment, 2: text, index } of tokensOf(before, language)) {
    if ((comment ?? text) && index + token.length === end) return;
  }
  return chainBefore(before);
}

/** The innermost call that is open at this offset. */
export function callAt(code: string, offset: number, language: string): Call | undefined {
  const open: { mark: string; at: number; commas: number; argumentStart: number }[] = [];
  for (const { 0: mark, 1: comment, 2: text, index: at } of tokensOf(code.slice(0, offset), language)) {
    const innermost = open.at(-1);
    if (comment ?? text) continue;
    if ("([{".includes(mark)) open.push({ mark, at, commas: 0, argumentStart: at + 1 });
    else if (mark !== ",") open.pop();
    else if (innermost) Object.assign(innermost, { commas: innermost.commas + 1, argumentStart: at + 1 });
  }
  for (const { mark, at, commas, argumentStart } of open.reverse()) {
    const head = code.slice(Math.max(0, at - LOOK_BEHIND), at);
    // The body of a callback is code of its own.
    if (mark === "{" && /(=>|\))\s*$/.test(head)) return;
    if (mark !== "(" || !/[\p{ID_Continue}$)\]]$/u.test(head)) continue;
    const chain = chainBefore(code.slice(0, at));
    if (!chain || /\b(def|class|function)\s+\S+$/.test(head)) return;
    const keyword =
      language === "python" ? /^(?:\s|#.*\n)*(\w+)\s*=(?!=)/.exec(code.slice(argumentStart))?.[1] : undefined;
    return { callee: chain.text, start: chain.start, index: commas, keyword };
  }
}

function chainBefore(code: string): { text: string; start: number } | undefined {
  const text = CHAIN.exec(`  ${code.slice(-LOOK_BEHIND)}`)?.[0];
  return text ? { text, start: code.length - text.length } : undefined;
}

/** Which of these parameters takes the argument, or -1. */
export function activeParameter(parameters: string[], { index, keyword }: Call): number {
  if (keyword) {
    const named = parameters.findIndex((it) => /^\w+/.exec(it)?.[0] === keyword);
    return named >= 0 ? named : parameters.findIndex((it) => it.startsWith("**"));
  }
  let position = 0;
  for (const [at, parameter] of parameters.entries()) {
    if (parameter === "*" || parameter === "…" || parameter.startsWith("**")) break;
    if (/^(\*|\.\.\.)/.test(parameter) || (parameter !== "/" && position++ === index)) return at;
  }
  return -1;
}
