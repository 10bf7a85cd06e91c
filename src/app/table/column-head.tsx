import { ArrowDown, ArrowUp } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/controls.js";
import { count } from "../ui/format.js";
import { isRowNumber, type TableModel } from "./model.js";
import type { Answer, Summary } from "./protocol.js";

/** A filter applies after this pause in typing, or at Enter. */
const TYPING_MS = 300;
const FILTER_HELP = "Part of the text, = all of it, != 0, > 5, 1..10, 2024-03, is missing, not missing";

interface HeadProps {
  model: TableModel;
  table: Answer<"open">;
  index: number;
  style: Record<string, string | undefined>;
}

export function ColumnHead({ model, table, index, style }: HeadProps) {
  const { name = "", type = "", isIndex = false } = table.columns[index] ?? {};
  const label = name || (isIndex ? "index" : "no name");
  const { sort } = model.view.value;
  const direction = sort?.column === index ? (sort.descending ? "descending" : "ascending") : undefined;
  const summary = model.summaries.value.get(index);
  const isBare = isRowNumber(table, index);
  return (
    // biome-ignore lint/a11y/useSemanticElements: see Grid
    // biome-ignore lint/a11y/useFocusableInteractive: its button and field take the focus
    <div role="columnheader" aria-label={label} aria-colindex={index + 1} aria-sort={direction} style={style}>
      <button type="button" title={`Sort by ${label}`} onClick={() => model.sortBy(index)}>
        <b>{isBare ? "#" : label}</b>
        {direction && <Icon of={sort?.descending ? ArrowDown : ArrowUp} />}
      </button>
      {!isBare && (
        <>
          <p>
            <span title={type}>{type}</span>
            {summary && (
              <span class={summary.missing ? "gaps" : ""}>{summary.missing.toLocaleString("en")} missing</span>
            )}
          </p>
          <div class="distribution">{summary ? <Distribution {...summary} /> : summary === null && "No summary"}</div>
          <Filter model={model} index={index} label={label} />
        </>
      )}
    </div>
  );
}

function Distribution({ spread, commonest = [], distinct }: Summary) {
  if (spread) {
    const { bins, least, greatest } = spread;
    const most = Math.max(...bins);
    return (
      <>
        <div class="histogram" role="img" aria-label={`Rows in equal steps from least to greatest: ${bins.join(", ")}`}>
          {bins.map((rows, index) => (
            <i
              key={index}
              title={count(rows, "row")}
              style={{ height: rows && `${Math.max(5, (100 * rows) / most)}%` }}
            />
          ))}
        </div>
        <p title={`From ${least} to ${greatest}`}>
          <Bound text={least} />
          <Bound text={greatest} />
        </p>
      </>
    );
  }
  return (
    <>
      {commonest.map(({ text, count: rows }) => (
        <p key={text} title={text} class="share" style={{ "--share": `${(100 * rows) / (commonest[0]?.count ?? 1)}%` }}>
          <span>{text}</span>
          <span>{rows.toLocaleString("en")}</span>
        </p>
      ))}
      {distinct !== undefined && <p>{distinct.toLocaleString("en")} distinct</p>}
    </>
  );
}

/** Cutting a float's text short would hide its exponent. */
function Bound({ text }: { text: string }) {
  const isLongFloat = text.length > 8 && /^-?\d+\.\d+(e[+-]\d+)?$/.test(text);
  return <span>{isLongFloat ? `≈${Number(text).toPrecision(3)}` : text}</span>;
}

function Filter({ model, index, label }: { model: TableModel; index: number; label: string }) {
  const applied = model.view.value.filters[index] ?? "";
  const [draft, setDraft] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function apply(query: string) {
    clearTimeout(timer.current);
    model.filter(index, query);
    setDraft(undefined);
  }

  return (
    <input
      aria-label={`Filter ${label}`}
      placeholder="Filter"
      title={FILTER_HELP}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      value={draft ?? applied}
      onInput={({ currentTarget: { value } }) => {
        setDraft(value);
        clearTimeout(timer.current);
        timer.current = setTimeout(() => apply(value), TYPING_MS);
      }}
      onChange={({ currentTarget }) => apply(currentTarget.value)}
    />
  );
}
