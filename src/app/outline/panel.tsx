import { computed, useComputed } from "@preact/signals";
import { ChevronDown, ChevronRight, ChevronsDownUp, ChevronsUpDown, TableOfContents, X } from "lucide";
import { Marked } from "marked";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { uncoverPage } from "../navigation/route.js";
import type { CellModel } from "../notebook/cell.js";
import type { CellList } from "../notebook/cell-list.js";
import { currentDocument } from "../notebook/library.js";
import { Panel } from "../panels/panel.js";
import { Button, Empty } from "../ui/controls.js";
import { whenOnPage } from "../views/cell-element.js";
import { toggleOutline } from "./commands.js";
import type { Heading } from "./headings.js";
import "./panel.css";

const marked = new Marked();

/** The heading that the selected cell is, or stands under. */
const currentHeading = computed(() => {
  const cells = currentDocument.value?.cells;
  const selected = cells?.selected.value;
  return selected && (cells.folding.isHeading(selected) ? selected : cells.folding.parentOf(selected));
});

export function OutlinePanel() {
  const cells = currentDocument.value?.cells;
  const headed = cells?.folding.visible.value.filter((cell) => cells.folding.isHeading(cell)) ?? [];
  const foldAll = (isFolded: boolean) => cells?.folding.setFolded(cells.all.value, isFolded);
  return (
    <Panel
      title="Outline"
      actions={
        <>
          <Button look="icon" icon={ChevronsDownUp} label="Fold all" action={() => foldAll(true)} />
          <Button look="icon" icon={ChevronsUpDown} label="Unfold all" action={() => foldAll(false)} />
          <Button look="icon" icon={X} label="Close the outline" action={toggleOutline} />
        </>
      }
    >
      {cells && headed.length > 0 ? (
        <ul class="outline" aria-label="Headings">
          {headed.map((cell) => (
            <CellHeadings key={`${currentDocument.value?.id} ${cell.id}`} cell={cell} cells={cells} />
          ))}
        </ul>
      ) : (
        <Empty icon={TableOfContents}>
          <p>The headings of a notebook's Markdown cells show here.</p>
        </Empty>
      )}
    </Panel>
  );
}

function CellHeadings({ cell, cells }: { cell: CellModel; cells: CellList }) {
  const { folding } = cells;
  const first = useRef<HTMLLIElement>(null);
  const isCurrent = useComputed(() => currentHeading.value === cell).value;
  const canFold = useComputed(() => folding.sectionOf(cell).length > 0).value;
  const isFolded = folding.isFolded(cell);
  useEffect(() => void (isCurrent && first.current?.scrollIntoView({ block: "nearest" })), [isCurrent]);

  async function goTo(index: number) {
    uncoverPage();
    cells.focus(cell);
    const element = await whenOnPage(cell);
    const heading = index > 0 ? element?.querySelectorAll(".prose :is(h1, h2, h3, h4, h5, h6)")[index] : undefined;
    (heading ?? element)?.scrollIntoView({ block: "start" });
  }

  return folding.headingsOf(cell).map((heading, index) => (
    <li key={index} ref={index === 0 ? first : undefined} class="row" style={{ "--depth": heading.level - 1 }}>
      <button type="button" aria-current={isCurrent && index === 0} onClick={() => goTo(index)}>
        <HeadingText {...heading} />
      </button>
      {canFold && index === 0 && (
        <Button
          look="icon"
          icon={isFolded ? ChevronRight : ChevronDown}
          label={isFolded ? "Unfold section" : "Fold section"}
          aria-expanded={!isFolded}
          action={() => folding.setFolded([cell], !isFolded)}
        />
      )}
    </li>
  ));
}

function HeadingText({ markup }: Heading) {
  const text = useMemo(() => {
    // A template's content loads and runs nothing.
    const template = document.createElement("template");
    template.innerHTML = marked.parseInline(markup.slice(0, 1000), { async: false });
    return template.content.textContent.trim() || "Untitled";
  }, [markup]);
  return <span class="row-name">{text}</span>;
}
