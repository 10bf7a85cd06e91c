import { Marked, type TokenizerAndRendererExtension } from "marked";
import { type Formula, formulaAtStart, formulaToHtml } from "./maths.js";
import type { MarkdownOptions } from "./options.js";
import { sanitize } from "./sanitize.js";
import { block } from "./theme.js";

/** Takes a formula before Markdown can read its `_` and `*` as emphasis. */
const inlineMaths: TokenizerAndRendererExtension = {
  name: "maths",
  level: "inline",
  start: (source) => source.match(/\$|\\[[(]|\\begin\{/)?.index,
  tokenizer(source) {
    const formula = formulaAtStart(source);
    // In Markdown, \[1\] and \(a\) are more often escaped brackets, so those forms must look like TeX.
    if (!formula || (/^\\[[(]/.test(source) && !/[\\^_=]/.test(formula.tex))) return undefined;
    return { type: "maths", ...formula };
  },
  renderer: (token) => formulaToHtml(token as unknown as Formula),
};

/** Takes a displayed formula before Markdown can read its lines as a list or a heading. */
const blockMaths: TokenizerAndRendererExtension = {
  name: "displayedMaths",
  level: "block",
  tokenizer(source) {
    const formula = /^(\$\$|\\begin)/.test(source) ? formulaAtStart(source) : undefined;
    return formula?.display ? { type: "maths", ...formula } : undefined;
  },
};

const marked = new Marked({ extensions: [inlineMaths, blockMaths] });

export function markdownView(source: string, options: MarkdownOptions): HTMLElement {
  return sanitize(marked.parse(source, { async: false }), options);
}

/** Replaces the content of `element` with Markdown: GitHub's dialect, with maths and sanitised HTML. */
export function renderMarkdown(source: string, element: HTMLElement, options: MarkdownOptions = {}): void {
  element.replaceChildren(block("markdown", markdownView(source, options)));
}
