import { expect, test } from "vitest";
import { withoutCode, withoutOutputs } from "../../../src/app/transfer/leave-out.js";
import { parseNotebook, serializeNotebook } from "../../../src/notebook/index.js";

const model = (value) => ({ model_name: "TextModel", model_module: "@jupyter-widgets/controls", state: { value } });
const showing = (model_id, tags) => ({
  cell_type: "code",
  source: "field",
  metadata: { tags },
  outputs: [
    { output_type: "display_data", metadata: {}, data: { "application/vnd.jupyter.widget-view+json": { model_id } } },
  ],
});
const state = { a: model("shown text"), b: model("removed text"), c: model("orphaned text") };
const notebook = parseNotebook(
  JSON.stringify({
    nbformat: 4,
    metadata: { widgets: { "application/vnd.jupyter.widget-state+json": { version_major: 2, state } } },
    cells: [showing("a", []), showing("b", ["remove-cell"])],
  }),
);
const textsIn = (shared) => serializeNotebook(shared).match(/\w+ text/g) ?? [];

test("a link holds the state of only those widgets that it shows", () => {
  expect(textsIn(notebook)).toHaveLength(3);
  expect(textsIn(withoutCode(notebook))).toEqual(["shown text"]);
  expect(textsIn(withoutOutputs(notebook))).toEqual([]);
});
