// What a cell's attributes and children say.

import { languageCalled } from "../protocol/languages.js";
import { pagePath } from "./page-path.js";

/** Commas and spaces part a list's entries, but not those within one, as in `app[a, b] >=1, <2`. */
const REQUIREMENT = /(?:\[[^\]]*\]|[\s,]*[<>=!~]+\s*|[^\s,])+/g;

/** How long a run of an exercise may take, unless its `timeout` says otherwise. */
const EXERCISE_SECONDS = 10;

export interface CellMarkup {
  source: string;
  check: string;
  cases: { input?: string; output?: string }[];
  /** All that an answer is judged by, as text. Empty unless the cell is an exercise. */
  test: string;
  timeoutMs?: number;
  /** Where the reader's work is kept, if it is. */
  memoryKey?: string;
  /** As written: the sandbox refuses one that it does not know. */
  language: string;
  context?: string;
  setup: boolean;
  packages: string[];
  /** Each is `url` or `path=url`. */
  files: string[];
  embed?: string;
  packagesUrl?: string;
  pypiUrl?: string;
  npmUrl?: string;
  learns: boolean;
}

export function readMarkup(cell: HTMLElement): CellMarkup {
  const attribute = (name: string) => cell.getAttribute(name)?.trim() || undefined;
  const list = (name: string) => attribute(name)?.match(/[^\s,]+/g) ?? [];
  const language = attribute("language")?.toLowerCase() ?? "python";
  const block = blockOf(cell);
  const source = withoutPrompts(codeIn(childrenIn(block, "")));
  const check = codeIn(childrenIn(block, "check"));
  const cases = casesIn(block);
  const test = check + (cases.length > 0 ? JSON.stringify(cases) : "");
  const seconds = Number(attribute("timeout")) || (test ? EXERCISE_SECONDS : 0);
  return {
    source,
    check,
    cases,
    test,
    timeoutMs: seconds ? seconds * 1000 : undefined,
    memoryKey: cell.hasAttribute("remember") ? `sandtab-cell:${pagePath()}#${cell.id || source + test}` : undefined,
    language: languageCalled(language) ?? language,
    context: attribute("context"),
    setup: cell.hasAttribute("setup"),
    packages: attribute("packages")?.match(REQUIREMENT) ?? [],
    files: list("files"),
    embed: attribute("embed"),
    packagesUrl: attribute("packages-url"),
    pypiUrl: attribute("pypi-url"),
    npmUrl: attribute("npm-url"),
    learns: attribute("learn")?.toLowerCase() !== "off",
  };
}

/** The element whose children are the cell's markup. A cell in a code block's shadow tree shows those through a slot. */
export function blockOf(cell: HTMLElement): Element {
  return (cell.firstChild instanceof HTMLSlotElement && (cell.getRootNode() as ShadowRoot).host) || cell;
}

/** The children that name this slot. Those that name none are the cell's code. */
export function childrenIn(parent: Element, slot: string): (Element | Text)[] {
  const belongs = (node: Node) => (node instanceof Element ? node.slot === slot : node instanceof Text && !slot);
  return [...parent.childNodes].filter(belongs) as (Element | Text)[];
}

/** An `input` child begins a case. An `output` child ends that case, or is one by itself. */
function casesIn(block: Element): CellMarkup["cases"] {
  const cases: CellMarkup["cases"] = [];
  for (const child of block.children) {
    const { slot } = child;
    if (slot !== "input" && slot !== "output") continue;
    const text = textOf(child.querySelector("code") ?? child);
    // Spaces at the start of a line count, unless the closing tag shows that the HTML itself is indented.
    const part = { [slot]: /\n[ \t]+$/.test(text) ? dedent(text) : text };
    const last = cases.at(-1);
    if (slot === "output" && last && last.output === undefined) Object.assign(last, part);
    else cases.push(part);
  }
  return cases;
}

/** Site generators put copy buttons, labels and line numbers beside the element that holds the code alone. */
function codeIn(nodes: Node[]): string {
  const find = (selector: string) =>
    nodes
      .map((node) => node instanceof Element && (node.matches(selector) ? node : node.querySelector(selector)))
      .find(Boolean);
  const holder = find("pre code") || find("pre:not(.linenos *)");
  return dedent((holder ? [holder] : nodes).map(textOf).join(""));
}

/** What was typed in a Python session such as `>>> 1 + 1`, without what the interpreter answered. */
function withoutPrompts(code: string): string {
  if (!/^(\s*#.*\n)*\s*>>>\s/.test(code)) return code;
  const statements = code.match(/^>>>( .*)?$(\n\.\.\.( .*)?$)*/gm) ?? [];
  return statements
    .join("\n")
    .replace(/^... ?/gm, "")
    .trimEnd();
}

/** Some highlighters end a line with a `<br>` or a `<div>`. `innerText` knows that, but not in a hidden cell. */
function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLBRElement) return "\n";
  if (node instanceof Element && node.matches("button, .linenos")) return "";
  const text = Array.from(node.childNodes, textOf).join("");
  return node instanceof HTMLDivElement && !text.endsWith("\n") ? `${text}\n` : text;
}

/** Drops the blank lines and the indentation that belong to the HTML round the code. */
function dedent(text: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  const code = lines.slice(lines.findIndex((line) => line.trim()));
  const margin = code.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/[^ \t]/)) : least), Infinity);
  return code.map((line) => line.slice(margin)).join("\n");
}
