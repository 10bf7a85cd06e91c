export type { Cell, CodeCell, Notebook, TextCell } from "./model.js";
export { createCell, createNotebook, declaredLanguage, notebookLanguage } from "./model.js";
export { MAX_NOTEBOOK_BYTES, parseNotebook } from "./parse.js";
export { notebookPins, pinRequirement, withPins } from "./pins.js";
export { hidesCode, type ReportOptions, reportCell, withCodeHidden } from "./report.js";
export { toScript } from "./script.js";
export { serializeNotebook } from "./serialize.js";
