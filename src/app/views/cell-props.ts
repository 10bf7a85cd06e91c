import type { CellModel } from "../notebook/cell.js";
import type { NotebookDocument } from "../notebook/document.js";

export interface CellProps {
  cell: CellModel;
  notebook: NotebookDocument;
}
