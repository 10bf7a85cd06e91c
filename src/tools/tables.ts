// A data frame's plain text is padded, and drops columns to fit 80 characters. Its HTML has them, so the model's table
// is made from that. The markup is a guest's: it is only ever split, never parsed into a document.

const MAX_SPAN = 100;
const MAX_HTML_CHARS = 1_000_000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", nbsp: " " };

/** The table of pandas or polars as lines of cells between bars. Undefined for any other HTML. */
export function compactTable(html: unknown): string | undefined {
  if (typeof html !== "string" || html.length > MAX_HTML_CHARS) return undefined;
  const [before = "", table, after = "", ...more] = html.split(/<\/?table\b/);
  if (more.length > 0 || !table || !/^[^>]{0,100}class="dataframe/.test(table)) return undefined;
  const lines: string[] = [];
  /** By column, the cell that reaches down from a row above, and for how many more rows. */
  const above: ({ text: string; rows: number } | undefined)[] = [];
  for (const row of table.split(/<tr\b/).slice(1)) {
    const cells: string[] = [];
    const continueSpans = () => {
      for (let span = above[cells.length]; span && span.rows-- > 0; span = above[cells.length]) cells.push(span.text);
    };
    for (const cell of row.split(/<t[hd]\b/).slice(1)) {
      continueSpans();
      const attributes = cell.slice(0, cell.indexOf(">") + 1);
      const text = textOf(cell.slice(attributes.length)).replaceAll("|", "\\|");
      const [columns, rows] = [/colspan="(\d+)"/, /rowspan="(\d+)"/].map((it) => Number(it.exec(attributes)?.[1] ?? 1));
      for (let count = Math.min(columns ?? 1, MAX_SPAN); count > 0; count--) {
        above[cells.length] = { text, rows: (rows ?? 1) - 1 };
        cells.push(text);
      }
    }
    lines.push(`|${cells.join("|")}|`);
    // Spans repeat their text, and no table that a library made grows by that much.
    if (cells.reduce((sum, it) => sum + it.length + 1, 0) * lines.length > 10 * MAX_HTML_CHARS) return undefined;
  }
  const shape = /shape: \([\d_, ]{1,40}\)|\d{1,20} rows × \d{1,20} columns/.exec(before + after)?.[0];
  return [...lines, ...(shape ? [shape] : [])].join("\n");
}

function textOf(markup: string): string {
  return markup
    .replace(/<[^<>]*>/g, "")
    .replace(/&(amp|lt|gt|quot|#x27|nbsp);/g, (_, name: string) => ENTITIES[name] as string)
    .replace(/\s+/g, " ")
    .trim();
}
