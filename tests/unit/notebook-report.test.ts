import { createCell, hidesCode, reportCell, withCodeHidden } from "sandtab/notebook";
import { expect, test } from "vitest";

const printed = { output_type: "stream", name: "stdout", text: "3\n" };
const cell = (metadata, outputs = [printed]) => ({ ...createCell("code", "secret()"), metadata, outputs });

test.each([
  { jupyter: { source_hidden: true } },
  { hide_input: true },
  { tags: ["remove-input"] },
  { tags: ["remove_input"] },
  { tags: ["hide-input"] },
])("%j hides the code and keeps the output, until the code is shown again", (metadata) => {
  expect(reportCell(cell(metadata), { code: true })).toMatchObject({ source: "", outputs: [printed] });
  expect(hidesCode(withCodeHidden(cell(metadata), false))).toBe(false);
});

test("a removed cell, and one with nothing left to show, are not in a report", () => {
  const note = { ...createCell("markdown", "To do"), metadata: { tags: ["remove-cell"] } };
  const cells = [note, cell({ tags: ["remove-cell"] }), cell({ tags: ["remove-output"] }), cell({}, [])];
  expect(cells.map((it) => reportCell(it))).toEqual(Array(4).fill(undefined));
});

test("a report without code quotes none in a traceback, a warning or the metadata, and still tells of the error", () => {
  const warning = { output_type: "stream", name: "stderr", text: "<cell 1>:1: UserWarning\n  secret()\n" };
  const error = { output_type: "error", ename: "KeyError", evalue: "'a'", traceback: ["  secret()", "KeyError: 'a'"] };
  const failed = cell({ sandtab: { sets: { secret: "1" } } }, [warning, error]);
  expect(JSON.stringify(reportCell(failed))).not.toContain("secret");
  expect(reportCell(failed).outputs).toMatchObject([{ traceback: ["KeyError: 'a'"] }]);
  expect(reportCell(failed, { code: true }).outputs).toEqual([warning, error]);
});

test("hiding code keeps the cell's other marks", () => {
  const hidden = withCodeHidden(cell({ tags: ["parameters"], jupyter: { outputs_hidden: true } }), true);
  expect(hidden.metadata).toEqual({ tags: ["parameters"], jupyter: { outputs_hidden: true, source_hidden: true } });
});
