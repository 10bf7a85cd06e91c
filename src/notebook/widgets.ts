// Jupyter keeps the state of all widgets in the notebook's metadata. In an open notebook each output has its own part,
// so that it can be drawn alone, and so that the state follows the output through copies and goes when that goes.

import { isRecord } from "../protocol/nbformat.js";
import type { Output } from "../protocol/outputs.js";
import { modelsOf, reachable, toWidgetState, WIDGET_STATE, widgetIdOf, withWidgetState } from "../protocol/widgets.js";
import type { Metadata, Notebook } from "./model.js";

/** For all outputs together, since a small file can name one huge widget very many times. The rest show their text. */
const MOST_MODELS = 500_000;

function mapOutputs(notebook: Notebook, change: (output: Output) => Output): Notebook {
  const cells = notebook.cells.map((cell) =>
    cell.cell_type === "code" ? { ...cell, outputs: cell.outputs.map(change) } : cell,
  );
  return { ...notebook, cells };
}

function widgetsOf({ metadata }: Notebook): Metadata {
  return isRecord(metadata.widgets) ? metadata.widgets : {};
}

/** Gives each widget's output its part of the file's state, which also stays where it is. */
export function spreadWidgetState(notebook: Notebook): Notebook {
  const models = modelsOf(widgetsOf(notebook)[WIDGET_STATE]);
  if (models.size === 0) return notebook;
  let room = MOST_MODELS;
  return mapOutputs(notebook, (output) => {
    const id = widgetIdOf(output);
    if (id === undefined || !models.has(id) || room <= 0) return output;
    const own = reachable(id, (each) => models.get(each));
    room -= own.size;
    return withWidgetState(output, id, toWidgetState(own));
  });
}

/** Moves the outputs' state to where Jupyter looks for it. */
export function gatherWidgetState(notebook: Notebook): Notebook {
  const looks: unknown[] = [];
  const bare = mapOutputs(notebook, (output) => {
    if (!("metadata" in output) || !(WIDGET_STATE in output.metadata)) return output;
    const { [WIDGET_STATE]: look, ...metadata } = output.metadata;
    looks.push(look);
    return { ...output, metadata };
  });
  if (looks.length === 0) return notebook;
  const widgets = widgetsOf(notebook);
  const saved = isRecord(widgets[WIDGET_STATE]) ? widgets[WIDGET_STATE] : {};
  const gathered = toWidgetState(looks.flatMap((look) => [...modelsOf(look)]));
  const state = { ...(isRecord(saved.state) && saved.state), ...gathered.state };
  const metadata = { ...notebook.metadata, widgets: { ...widgets, [WIDGET_STATE]: { ...gathered, ...saved, state } } };
  return { ...bare, metadata };
}
