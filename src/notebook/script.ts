import { type Cell, type Notebook, notebookLanguage } from "./model.js";

/** Cell magics whose body is still Python. */
const PYTHON_BODY = /^\s*%%(time|timeit|capture|prun)\b/;
/** `%magic`, `!command`, either one assigned to a name, and `object?`. */
const IPYTHON_LINE = /^([ \t]*)((?:[\w.]+[ \t]*=[ \t]*)?[%!].*|\?{1,2}[\w.]+|[\w.]+\?{1,2}[ \t]*)$/;
/** Enough of Python's tokens to tell whether a line starts a statement. */
const TOKEN = /\\.?|"""|'''|["'#()[\]{}]/g;

function commentOut(source: string, mark: string): string {
  // JavaScript also ends a comment at the two Unicode separators.
  const lines = source.split(/\r\n|[\n\r\u2028\u2029]/);
  return lines.map((line) => `${mark} ${line}`.trimEnd()).join("\n");
}

/** Comments out what only a notebook understands, and leaves a `%` inside a string or an expression alone. */
function plainPython(source: string): string {
  if (/^\s*%%/.test(source) && !PYTHON_BODY.test(source)) return commentOut(source, "#");
  let quote = "";
  let depth = 0;
  let continued = false;
  const lines = source.split(/\r?\n/).map((line) => {
    const [, indent, magic] = (!quote && depth === 0 && !continued && line.match(IPYTHON_LINE)) || [];
    if (magic) return indent ? `${indent}pass  # ${magic}` : `# ${magic}`;
    continued = false;
    for (const [token] of line.matchAll(TOKEN)) {
      if (token === "\\") continued = true;
      else if (quote) quote = token.startsWith(quote) ? "" : quote;
      else if (token === "#") break;
      else if (/^["']/.test(token)) quote = token;
      else if ("([{".includes(token)) depth++;
      else if (")]}".includes(token)) depth--;
    }
    if (quote.length === 1 && !continued) quote = "";
    return line;
  });
  return lines.join("\n");
}

/** The notebook as a .py or .js file in the "percent" format, which editors and Jupytext read back as cells. */
export function toScript(notebook: Notebook): string {
  const isPython = notebookLanguage(notebook) === "python";
  const mark = isPython ? "#" : "//";
  const section = ({ cell_type, source }: Cell) => {
    const text = source.trimEnd();
    if (cell_type !== "code") return `${mark} %% [${cell_type}]\n${commentOut(text, mark)}\n`;
    return `${mark} %%\n${isPython ? plainPython(text) : text}\n`;
  };
  return notebook.cells.map(section).join("\n");
}
