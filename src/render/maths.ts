import temml from "temml";
import { messageOf } from "../protocol/errors.js";
import { escapeHtml } from "./dom.js";

/** Longer formulas are shown as source. The bound also keeps the search for a closing delimiter short. */
const BODY = "{1,20000}?";

/** Each form of maths, with the TeX in a group. The first three are displayed on a line of their own. */
const FORMULA = [
  String.raw`\$\$((?:\\[^]|[^\\])${BODY})\$\$`,
  String.raw`\\\[((?:\\[^]|[^\\])${BODY})\\\]`,
  String.raw`(\\begin\{(?<environment>[a-zA-Z]+\*?)\}[^]${BODY}\\end\{\k<environment>\})`,
  String.raw`\\\(((?:\\[^]|[^\\])${BODY})\\\)`,
  // A "$" before a digit closes nothing, so "$5 or $10" is text.
  String.raw`\$((?:\\[^]|[^\\$\x60])${BODY})\$(?!\d)`,
].join("|");

const AT_START = new RegExp(`^(?:${FORMULA})`);
const ANYWHERE = new RegExp(FORMULA, "g");

export interface Formula {
  raw: string;
  tex: string;
  display: boolean;
}

function toFormula([raw, dollars, brackets, environment, , parentheses, dollar]: RegExpExecArray): Formula {
  const displayed = dollars ?? brackets ?? environment;
  return { raw, tex: displayed ?? parentheses ?? dollar ?? "", display: displayed !== undefined };
}

export function formulaAtStart(source: string): Formula | undefined {
  const match = AT_START.exec(source);
  return match ? toFormula(match) : undefined;
}

/** MathML, which browsers draw with the fonts they have. TeX that does not parse is shown as written. */
export function formulaToHtml({ raw, tex, display }: Formula): string {
  // Temml lacks eqnarray, which older notebooks use much, and allows environments such as align only in display mode.
  const source = tex.replace(/(\\(?:begin|end)\{)eqnarray/g, "$1align");
  const displayMode = display || /\\begin\{(align|equation|gather|multline)\*?\}/.test(source);
  try {
    return temml.renderToString(source, { displayMode, throwOnError: true, maxSize: [100, 1000] });
  } catch (error) {
    return `<code title="${escapeHtml(messageOf(error).trim())}">${escapeHtml(raw)}</code>`;
  }
}

/** A `text/latex` output: text with formulas in it. */
export function latexToHtml(source: string): string {
  let html = "";
  let from = 0;
  for (const match of source.matchAll(ANYWHERE)) {
    html += escapeHtml(source.slice(from, match.index)) + formulaToHtml(toFormula(match));
    from = match.index + match[0].length;
  }
  return html + escapeHtml(source.slice(from));
}
