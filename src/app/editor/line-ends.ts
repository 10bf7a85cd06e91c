// Editors know one kind of line end. A file may mix several, as a spreadsheet's CSV does with breaks inside a cell.

const BOM = "\ufeff";
const LINE_END = /\r\n?|\n/g;

/** As an editor holds it: no byte-order mark, and `\n` for every line end. */
export function toEditorText(text: string): string {
  return (text.startsWith(BOM) ? text.slice(1) : text).replace(LINE_END, "\n");
}

/** `edited`, with the byte-order mark and line ends of `original`. A new line ends as the file's first does. */
export function toFileText(edited: string, original: string): string {
  const [before, after] = [toEditorText(original).split("\n"), toEditorText(edited).split("\n")];
  const ends: string[] = original.match(LINE_END) ?? [];
  let sameAtEnd = 0;
  while (sameAtEnd < Math.min(before.length, after.length) && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) {
    sameAtEnd++;
  }
  const endOf = (line: number) => {
    if (line >= after.length - sameAtEnd) return ends[line + before.length - after.length];
    return line < before.length - sameAtEnd ? ends[line] : undefined;
  };
  const lines = after.map((text, line) => (line === after.length - 1 ? text : text + (endOf(line) ?? ends[0] ?? "\n")));
  return (original.startsWith(BOM) ? BOM : "") + lines.join("");
}
