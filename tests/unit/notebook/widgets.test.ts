import { expect, test } from "vitest";
import { createCell, createNotebook, parseNotebook, serializeNotebook } from "../../../src/notebook/index.js";
import { WIDGET_STATE, WIDGET_VIEW } from "../../../src/protocol/widgets.js";

const model = (state) => ({ model_name: "M", model_module: "m", model_module_version: "2.0.0", state });
const stateOf = (state) => ({ [WIDGET_STATE]: { version_major: 2, version_minor: 0, state } });
const view = (model_id, metadata = {}) => ({
  output_type: "display_data",
  data: { [WIDGET_VIEW]: { model_id } },
  metadata,
});
const notebookOf = (...outputs) => ({ ...createNotebook(), cells: [{ ...createCell("code"), outputs }] });

const shown = {
  box: model({ children: ["IPY_MODEL_out", "IPY_MODEL_box", "IPY_MODEL_closed"] }),
  out: model({ outputs: [view("slider")] }),
  slider: model({ value: 1.5 }),
};

test("a file has the outputs' state where Jupyter looks for it, and opens with it on the outputs again", () => {
  const text = serializeNotebook(notebookOf(view("box", stateOf(shown))));
  const file = JSON.parse(text);
  expect([file.metadata.widgets, file.cells[0].outputs]).toEqual([stateOf(shown), [view("box")]]);
  expect(parseNotebook(text).cells[0].outputs).toEqual([view("box", stateOf(shown))]);
});

test("a file from Jupyter is saved as it was, with the models that no output shows", () => {
  const notebook = notebookOf(view("slider"), view("absent"));
  notebook.metadata.widgets = stateOf({ ...shown, broken: 7 });
  const text = serializeNotebook(notebook).replace("1.5", "1.0");
  const opened = parseNotebook(text);
  expect(opened.cells[0].outputs).toEqual([view("slider", stateOf({ slider: model({ value: 1 }) })), view("absent")]);
  expect(serializeNotebook(opened)).toBe(text);
});
