// What a cell's attributes and children say.

const LANGUAGE_ALIASES = new Map([
  ["py", "python"],
  ["js", "javascript"],
]);

/** Commas and spaces part a list's entries, but not those within one, as in `app[a, b] >=1, <2`. */
const REQUIREMENT = /(?:\[[^\]]*\]|[\s,]*[<>=!~]+\s*|[^\s,])+/g;

export interface CellMarkup {
  source: string;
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
}

export function readMarkup(cell: HTMLElement): CellMarkup {
  const attribute = (name: string) => cell.getAttribute(name)?.trim() || undefined;
  const list = (name: string) => attribute(name)?.match(/[^\s,]+/g) ?? [];
  const language = attribute("language")?.toLowerCase() ?? "python";
  return {
    source: dedent(textOf(codeElement(cell))),
    language: LANGUAGE_ALIASES.get(language) ?? language,
    context: attribute("context"),
    setup: cell.hasAttribute("setup"),
    packages: attribute("packages")?.match(REQUIREMENT) ?? [],
    files: list("files"),
    embed: attribute("embed"),
    packagesUrl: attribute("packages-url"),
    pypiUrl: attribute("pypi-url"),
  };
}

/** The element that holds the code alone. Site generators put copy buttons, labels and line numbers beside it. */
export function codeElement(cell: HTMLElement): Element {
  return cell.querySelector("pre code") ?? cell.querySelector("pre") ?? cell;
}

/** Some highlighters end a line with a `<br>` or a `<div>`. `innerText` knows that, but not in a hidden cell. */
function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLBRElement) return "\n";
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
