// The parts of a notebook that a sender can keep out of a link.

import { type Cell, type Notebook, reportCell } from "sandtab/notebook";

/** A file's metadata has the state of every widget that it ever showed. The outputs that stay carry their own. */
function withOnly({ metadata: { widgets: _, ...metadata }, ...notebook }: Notebook, cells: Cell[]): Notebook {
  return { ...notebook, metadata, cells };
}

export function withoutOutputs(notebook: Notebook): Notebook {
  const cells = notebook.cells.map((cell) =>
    cell.cell_type === "code" ? { ...cell, outputs: [], execution_count: null } : cell,
  );
  return withOnly(notebook, cells);
}

export function withoutCode(notebook: Notebook): Notebook {
  const cells = notebook.cells.flatMap((cell) => reportCell(cell) ?? []);
  return withOnly(notebook, cells);
}
