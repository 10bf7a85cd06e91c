export { CappedOutputs } from "../outputs/capped-outputs.js";
export { needsContext } from "../protocol/drawings.js";
export { type WidgetState, widgetIdOf, withWidgetState } from "../protocol/widgets.js";
export { type CellToSave, cellsToElement, cellsToHtml, htmlDocument, markdownToHtml, outputsToHtml } from "./export.js";
export { type FormOptions, renderForm } from "./form.js";
export { renderMarkdown } from "./markdown.js";
export type { MarkdownOptions, RenderOptions } from "./options.js";
export { renderOutput } from "./output.js";
export { OutputArea } from "./output-area.js";
