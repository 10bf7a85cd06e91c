// The viewer for a DataFrame that a notebook's context holds.

import type { Context } from "sandtab";
import type { NotebookDocument } from "../notebook/document.js";
import { showDialog } from "../ui/dialog.js";
import { TableModel } from "./model.js";
import type { Source } from "./protocol.js";
import { Viewer } from "./viewer.js";

export async function showFrame(notebook: NotebookDocument, title: string, source: Source): Promise<void> {
  async function connect(): Promise<Context> {
    const context = notebook.language === "python" && (await notebook.existingContext());
    if (!context) throw new Error("The rows of this output are not in memory. Run its cell first.");
    return context;
  }

  const model = new TableModel(source, connect);
  const stamp = notebook.variablesStamp.peek();
  const unsubscribe = notebook.variablesStamp.subscribe((now) => now !== stamp && model.reopen());

  function FrameViewer() {
    // Stopping the viewer's work would stop the cell too.
    if (notebook.isRunning.value) return <Viewer model={model} activity="Waiting for the running cell" />;
    return <Viewer model={model} activity="Working" onStop={async () => (await connect()).interrupt()} />;
  }

  await showDialog(title, () => <FrameViewer />);
  unsubscribe();
  // A context that has gone holds no table.
  model.close().catch(() => {});
}
