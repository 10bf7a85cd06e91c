import { inspect } from "node-inspect-extracted";
import { isObject } from "./inspect.js";

type Column = [heading: string, cells: string[]];

/** What Node's `console.table` prints. */
export function formatTable(data: object, only?: string[]): string {
  if (data instanceof Map || data instanceof Set) {
    const index: Column = ["(iteration index)", Array.from({ length: data.size }, (_, row) => String(row))];
    const keys: Column[] = data instanceof Map ? [["Key", [...data.keys()].map(formatCell)]] : [];
    return draw([index, ...keys, ["Values", [...data.values()].map(formatCell)]]);
  }
  const rows = Object.entries(data);
  const columns = new Map<string, string[]>(only?.map((name) => [name, []]));
  const values: string[] = [];
  for (const [row, [, item]] of rows.entries()) {
    if (!isObject(item)) values[row] = formatCell(item);
    else {
      for (const [name, value] of Object.entries(item)) {
        if (!only && !columns.has(name)) columns.set(name, []);
        const cells = columns.get(name);
        if (cells) cells[row] = formatCell(value);
      }
    }
  }
  const rest: Column[] = values.length > 0 ? [["Values", values]] : [];
  return draw([["(index)", rows.map(([key]) => key)], ...columns, ...rest]);
}

function formatCell(value: unknown): string {
  const isLarge = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

function draw(columns: Column[]): string {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((most, it) => Math.max(most, widthOf(it)), widthOf(heading)),
  );
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (cells: string[]) =>
    `│ ${cells.map((cell, at) => cell + " ".repeat((widths[at] ?? 0) - widthOf(cell))).join(" │ ")} │`;
  const body = (columns[0]?.[1] ?? []).map((_, row) => line(columns.map(([, cells]) => cells[row] ?? "")));
  const head = line(columns.map(([heading]) => heading));
  return [rule("┌", "┬", "┐"), head, rule("├", "┼", "┤"), ...body, rule("└", "┴", "┘")].join("\n");
}

const WIDE = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\uff01-\uff60]/gu;

/** The width of the text in a terminal's columns. */
function widthOf(text: string): number {
  return [...text.replace(/\p{M}/gu, "").replace(WIDE, "..")].length;
}
