// biome-ignore-all lint/a11y/useSemanticElements: a <table> cannot hold only the rows and columns that are in view
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and names its active cell
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys for its cells

import type { Signal } from "@preact/signals";
import { useId, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { attempt } from "../notices/notices.js";
import { isNarrow } from "../settings/settings.js";
import { ColumnHead } from "./column-head.js";
import { isRowNumber, type TableModel } from "./model.js";
import type { Pages } from "./pages.js";
import type { Answer } from "./protocol.js";
import { useScrolling } from "./scrolling.js";

const [ROW_PX, CHAR_PX, PADDING_PX] = [28, 7.3, 24];
const [LEAST_COLUMN_PX, MOST_COLUMN_PX] = [164, 340];

export interface Place {
  row: number;
  column: number;
}

interface GridProps {
  model: TableModel;
  table: Answer<"open">;
  pages: Pages;
  active: Signal<Place | undefined>;
}

/** Draws only what is in view. The first column stays there, except on a narrow screen. */
export function Grid({ model, table, pages, active }: GridProps) {
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  const headPx = isNarrow.value ? 184 : 150;
  const view = useScrolling(element, headPx + pages.rowCount * ROW_PX);
  const edges = useMemo(() => edgesOf(table), [table]);
  const edge = (column: number) => edges[column] ?? 0;
  const columnAt = (x: number) => edges.findLastIndex((it) => it <= x);
  const bodyPx = Math.max(ROW_PX, view.height - headPx);
  const rows = between(
    Math.floor(view.top / ROW_PX),
    Math.min(pages.rowCount, Math.ceil((view.top + bodyPx) / ROW_PX)),
  );
  // One more on each side lets Tab go on to the next heading.
  const scrolled = between(
    Math.max(1, columnAt(view.left) - 1),
    Math.min(table.columns.length, columnAt(view.left + view.width) + 2),
  );
  const columns = [0, ...scrolled];
  const styleOf = (column: number) => ({
    width: px(edge(column + 1) - edge(column)),
    marginLeft: column === scrolled[0] ? px(edge(column) - edge(1)) : undefined,
  });

  useLayoutEffect(() => model.look(rows, columns), [rows[0], rows.length, scrolled[0], scrolled.length, pages]);
  useLayoutEffect(() => {
    view.scrollTo(0);
    active.value = undefined;
  }, [pages.view]);

  useLayoutEffect(() => {
    if (document.activeElement?.matches(".table-viewer")) element.current?.focus();
  }, []);

  function goTo(wanted: Place) {
    const row = Math.max(0, Math.min(wanted.row, pages.rowCount - 1));
    const column = Math.max(0, Math.min(wanted.column, table.columns.length - 1));
    active.value = { row, column };
    view.scrollTo(Math.min(row * ROW_PX, Math.max(view.top, (row + 1) * ROW_PX - bodyPx)));
    const start = edge(column) - (isNarrow.value ? 0 : edge(1));
    element.current?.scrollTo({ left: Math.min(start, Math.max(view.left, edge(column + 1) - view.width)) });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== element.current || pages.rowCount === 0) return;
    const { row, column } = active.value ?? { row: (rows[0] ?? 0) - 1, column: scrolled[0] ?? 0 };
    const hasCtrl = event.ctrlKey || event.metaKey;
    const [step, screen] = [hasCtrl ? Number.POSITIVE_INFINITY : 1, Math.floor(bodyPx / ROW_PX)];
    const to = {
      ArrowUp: { row: row - step, column },
      ArrowDown: { row: row + step, column },
      ArrowLeft: { row, column: column - step },
      ArrowRight: { row, column: column + step },
      PageUp: { row: row - screen, column },
      PageDown: { row: row + screen, column },
      Home: { row: hasCtrl ? 0 : row, column: 0 },
      End: { row: hasCtrl ? pages.rowCount : row, column: table.columns.length },
    }[event.key];
    if (to) goTo(to);
    else if (hasCtrl && event.key === "c" && active.value && getSelection()?.isCollapsed) {
      attempt(async () => navigator.clipboard.writeText((await model.wholeValue(row, column)) ?? ""));
    } else return;
    event.preventDefault();
  }

  function cellAt(row: number, column: number) {
    const text = pages.at(row, column);
    const { isIndex, isNumber } = table.columns[column] ?? {};
    const isActive = active.value?.row === row && active.value.column === column;
    return (
      // biome-ignore lint/a11y/noStaticElementInteractions: both of its roles are interactive in a grid
      // biome-ignore lint/a11y/useAriaPropsSupportedByRole: both of its roles support them
      <div
        key={column}
        id={isActive ? id : undefined}
        role={isIndex ? "rowheader" : "gridcell"}
        aria-colindex={column + 1}
        aria-selected={isActive}
        class={`${isNumber ? "number" : ""} ${text === null ? "missing" : ""}`}
        style={styleOf(column)}
        onClick={() => goTo({ row, column })}
      >
        {text === null ? "missing" : text?.replace(/\r\n?|\n/g, "↵")}
      </div>
    );
  }

  const isActiveDrawn = active.value && rows.includes(active.value.row) && columns.includes(active.value.column);
  return (
    <div
      ref={element}
      class={`grid ${model.isBehind.value ? "behind" : ""}`}
      role="grid"
      tabIndex={0}
      aria-label="Rows"
      aria-readonly
      aria-busy={model.isWorking.value}
      aria-rowcount={pages.rowCount + 1}
      aria-colcount={table.columns.length}
      aria-activedescendant={isActiveDrawn ? id : undefined}
      style={{ "--row": px(ROW_PX), "--first-column": px(edge(1)) }}
      onKeyDown={onKeyDown}
    >
      <div style={{ width: px(edge(table.columns.length)), height: px(view.scrollHeight) }}>
        <div class="grid-pane" style={{ height: px(view.height) }}>
          <div class="grid-head" role="row" aria-rowindex={1} style={{ height: px(headPx) }}>
            {columns.map((column) => (
              <ColumnHead key={column} model={model} table={table} index={column} style={styleOf(column)} />
            ))}
          </div>
          <div class="grid-body" role="rowgroup" style={{ marginTop: px(-(view.top % ROW_PX)) }}>
            {rows.map((row) => (
              <div key={row} role="row" aria-rowindex={row + 2}>
                {columns.map((column) => cellAt(row, column))}
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

function px(length: number): string {
  return `${length}px`;
}

function between(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, offset) => start + offset);
}

/** Where each column starts, and where the last ends. A column is as wide as its name and first values need. */
function edgesOf(table: Answer<"open">): number[] {
  const edges = [0];
  for (const [index, { name }] of table.columns.entries()) {
    const lengths = (table.page.columns[index] ?? []).slice(0, 100).map((text) => text?.length ?? 0);
    const widthOf = (chars: number) => Math.ceil(Math.max(chars, ...lengths) * CHAR_PX) + PADDING_PX;
    const width = isRowNumber(table, index)
      ? widthOf(Math.max(3, String(table.page.rowCount).length))
      : Math.max(LEAST_COLUMN_PX, Math.min(widthOf(name.length + 3), MOST_COLUMN_PX));
    edges.push((edges.at(-1) ?? 0) + width);
  }
  return edges;
}
