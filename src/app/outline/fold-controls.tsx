import { useComputed } from "@preact/signals";
import { ChevronDown, ChevronRight } from "lucide";
import { useEffect } from "preact/hooks";
import { Button } from "../ui/controls.js";
import { count } from "../ui/format.js";
import type { CellProps } from "../views/cell-props.js";
import { fold } from "./commands.js";

/** For a cell that shows as prose. Only a heading with cells under it gets any. */
export function FoldControls({ cell, notebook, isSelected }: CellProps & { isSelected: boolean }) {
  const { cells } = notebook;
  const canFold = useComputed(() => cells.folding.sectionOf(cell).length > 0).value;
  if (!canFold) return null;
  const isFolded = cells.folding.isFolded(cell);
  function toggle() {
    cells.select(cell);
    fold(cells, [cell], !isFolded);
  }
  return (
    <>
      <div class="cell-fold">
        <Button
          look="icon"
          tabIndex={isSelected ? 0 : -1}
          icon={isFolded ? ChevronRight : ChevronDown}
          label={isFolded ? "Unfold section" : "Fold section"}
          keys={isFolded ? "→" : "←"}
          aria-expanded={!isFolded}
          action={toggle}
        />
      </div>
      {isFolded && <FoldedCells cell={cell} notebook={notebook} onOpen={toggle} />}
    </>
  );
}

/** Says what goes on out of sight, and opens for a cell that asks a question. */
function FoldedCells({ cell, notebook: { cells, runner }, onOpen }: CellProps & { onOpen(): void }) {
  const inner = cells.folding.sectionOf(cell);
  const asking = runner.questions.showsField.value ? inner.find((it) => it === runner.current.value) : undefined;
  useEffect(() => asking && cells.folding.reveal(asking), [asking]);
  const isBusy = inner.some((it) => it.phase.value !== "idle");
  const errors = inner.filter((it) => it.outputs.value.some(({ output_type }) => output_type === "error")).length;
  const state = isBusy ? " · running" : errors > 0 ? ` · ${count(errors, "error")}` : "";
  return (
    <div class={`folded-cells ${errors > 0 && !isBusy ? "failed" : ""}`}>
      <Button look="outline" tabIndex={-1} label={`${count(inner.length, "cell")} folded${state}`} action={onOpen} />
    </div>
  );
}
