import { ChevronRight } from "lucide";
import { Icon } from "../ui/controls.js";
import type { CellProps } from "../views/cell-props.js";

/** Stands in for hidden code. Opening it to look or edit leaves it marked as hidden, and running it folds it again. */
export function HiddenCode({ cell, notebook }: CellProps) {
  return (
    <button
      type="button"
      class="hidden-code"
      tabIndex={-1}
      onClick={() => notebook.cells.focus(cell, { on: "editor" })}
    >
      <Icon of={ChevronRight} />
      Hidden code
    </button>
  );
}
