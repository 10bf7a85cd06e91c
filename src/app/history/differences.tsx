import { useSignal } from "@preact/signals";
import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import { Button } from "../ui/controls.js";
import { count } from "../ui/format.js";
import type { CellChange } from "./compare.js";

/** Past this, the two texts are shown whole, one after the other. */
const LONGEST_DIFF_MS = 500;
const PAGE = { lines: 300, cells: 50 };
const SHOWN_CHARS = 2000;

const WORDS: Record<CellChange["differences"][number], string> = {
  added: "added since",
  deleted: "deleted since",
  text: "edited",
  type: "of another type",
  outputs: "other outputs",
  moved: "moved",
};

/** Each begins with "-", "+" or a space, or is "…" for what is left out. */
function changedLines(was: string, now: string): string[] {
  const ended = (text: string) => text && `${text}\n`;
  const patch = structuredPatch("", "", ended(was), ended(now), "", "", { context: 3, timeout: LONGEST_DIFF_MS });
  if (patch) return patch.hunks.flatMap(({ lines }, index) => (index > 0 ? ["…", ...lines] : lines));
  return [...was.split("\n").map((line) => `-${line}`), ...now.split("\n").map((line) => `+${line}`)];
}

/** Gives the first page of `all`, and the button that shows more. */
function usePages<T>(all: T[], size: number, noun: string) {
  const shown = useSignal(size);
  const rest = all.length - shown.value;
  const showMore = () => {
    shown.value += size;
  };
  return [
    all.slice(0, shown.value),
    rest > 0 && <Button label={`Show more of ${count(rest, noun)}`} action={showMore} />,
  ] as const;
}

export function TextDifferences({ was, now }: { was: string; now: string }) {
  const [lines, more] = usePages(
    useMemo(() => changedLines(was, now), [was, now]),
    PAGE.lines,
    "line",
  );
  return (
    <>
      <div class="diff">
        {lines.map((line, index) => {
          const Line = line[0] === "-" ? "del" : line[0] === "+" ? "ins" : "div";
          return <Line key={index}>{line.length > SHOWN_CHARS ? `${line.slice(0, SHOWN_CHARS)}…` : line}</Line>;
        })}
      </div>
      {more}
    </>
  );
}

export function CellDifferences({ rows, restore }: { rows: CellChange[]; restore(row: CellChange): unknown }) {
  let number = 0;
  const numbered = rows.map((row) => ({ row, name: row.now ? `Cell ${++number}` : "A cell" }));
  const changed = numbered.filter(({ row }) => row.differences.length > 0);
  const [shown, more] = usePages(changed, PAGE.cells, "cell");
  return (
    <>
      <p class="hint">
        {changed.length === 0
          ? "No cell differs from now."
          : `${changed.length} of ${count(rows.length, "cell")} changed since.`}
      </p>
      <ul class="cell-changes" aria-label="Changed cells">
        {shown.map(({ row, name }) => {
          const { was, now, differences } = row;
          return (
            <li key={(now ?? was)?.id}>
              <header>
                <h3>
                  {name}: {differences.map((it) => WORDS[it]).join(", ")}
                </h3>
                {was && differences.join() !== "moved" && (
                  <Button label="Restore this cell" action={() => restore(row)} />
                )}
              </header>
              {was?.source === now?.source ? (
                <div class="diff">
                  <div>{` ${now?.source.slice(0, SHOWN_CHARS).split("\n")[0]}`}</div>
                </div>
              ) : (
                <TextDifferences was={was?.source ?? ""} now={now?.source ?? ""} />
              )}
              {was && now && differences.includes("outputs") && (
                <TextDifferences was={outputText(was)} now={outputText(now)} />
              )}
            </li>
          );
        })}
      </ul>
      {more}
    </>
  );
}

/** Pictures and markup are only named. */
function outputText(cell: NonNullable<CellChange["now"]>): string {
  if (cell.cell_type !== "code") return Object.keys(cell.attachments ?? {}).join("\n");
  const texts = cell.outputs.map((output) => {
    if (output.output_type === "stream") return output.text.trimEnd();
    if (output.output_type === "error") return `${output.ename}: ${output.evalue}`;
    return String(output.data["text/plain"] ?? `[${Object.keys(output.data).join(", ")}]`);
  });
  return texts.join("\n");
}
