// Monaco, with only the features and languages that the playground uses. Loaded on demand: see load.ts.

import { editor } from "monaco-editor/editor";
import "monaco-editor/editor/browser/coreCommands.js";
import "monaco-editor/editor/contrib/suggest/browser/suggestController.js";
import "monaco-editor/features/bracketMatching/register";
import "monaco-editor/features/clipboard/register";
import "monaco-editor/features/codicon/register";
import "monaco-editor/features/comment/register";
import "monaco-editor/features/find/register";
import "monaco-editor/features/linesOperations/register";
import "monaco-editor/features/multicursor/register";
import "monaco-editor/features/snippet/register";
import "monaco-editor/features/toggleTabFocusMode/register";
import "monaco-editor/features/wordOperations/register";
import "monaco-editor/languages/definitions/javascript/register";
import "monaco-editor/languages/definitions/markdown/register";
import "monaco-editor/languages/definitions/python/register";
import "monaco-editor/languages/definitions/sql/register";
import "monaco-editor/languages/definitions/typescript/register";
import EditorWorker from "monaco-editor/editor/editor.worker.js?worker";
import { isDark } from "../settings/settings.js";
import { offsetOf } from "./caret.js";
import { type EditorHooks, hooksOf, offerHelp } from "./hooks.js";
import { toEditorText } from "./line-ends.js";
import { liveEditors } from "./marks.js";
import { ownEdits } from "./own-edits.js";
import { shownLanguage } from "./shown-language.js";
import { themes } from "./themes.js";

export { markIn, revealIn } from "./marks.js";

export type Instance = editor.IStandaloneCodeEditor;

export const { colorize } = editor;

/** styles/editor.css sets still code in the same type, so that nothing moves when an editor takes its place. */
const SHARED_OPTIONS: editor.IStandaloneEditorConstructionOptions = {
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 13,
  lineHeight: 20,
  padding: { top: 10, bottom: 10 },
  automaticLayout: true,
  contextmenu: false,
  fixedOverflowWidgets: true,
  folding: false,
  guides: { indentation: false },
  lineDecorationsWidth: 14,
  matchBrackets: "near",
  minimap: { enabled: false },
  overviewRulerLanes: 0,
  renderLineHighlight: "none",
  scrollBeyondLastLine: false,
  scrollbar: {
    alwaysConsumeMouseWheel: false,
    useShadows: false,
    ignoreHorizontalScrollbarInContentHeight: true,
    horizontalScrollbarSize: 6,
    verticalScrollbarSize: 6,
  },
  // Enter must always mean a new line.
  acceptSuggestionOnEnter: "off",
  wordBasedSuggestions: "off",
};

/** The texts edited most recently, oldest first. Keeping a model keeps its undo history. */
const models = new Map<object, editor.ITextModel>();
const MOST_MODELS = 50;
/** As much of a text as can settle its language. */
const OPENING = { startLineNumber: 1, startColumn: 1, endLineNumber: 10, endColumn: 80 };

globalThis.MonacoEnvironment = { getWorker: () => new EditorWorker() };
editor.defineTheme("sand-light", themes.light);
editor.defineTheme("sand-dark", themes.dark);
isDark.subscribe((dark) => editor.setTheme(dark ? "sand-dark" : "sand-light"));
document.fonts.addEventListener("loadingdone", () => editor.remeasureFonts());

export interface EditorSetup {
  /** Whose text it is. The same owner gets its undo history back. */
  owner: object;
  value: string;
  language: string;
  hooks: EditorHooks;
  options: editor.IStandaloneEditorConstructionOptions;
}

export function createEditor(host: HTMLElement, { owner, value, language, hooks, options }: EditorSetup): Instance {
  const model = models.get(owner) ?? editor.createModel(ownEdits.get(owner)?.before ?? value, language);
  models.delete(owner);
  models.set(owner, model);
  for (const [oldOwner, old] of models) {
    if (models.size <= MOST_MODELS || old.isAttachedToEditor() || old === model) continue;
    old.dispose();
    models.delete(oldOwner);
  }
  const followLanguage = () => editor.setModelLanguage(model, shownLanguage(language, model.getValueInRange(OPENING)));
  followLanguage();
  hooksOf.set(model, hooks);
  const instance = editor.create(host, { ...SHARED_OPTIONS, ...options, model });
  instance.onDidChangeModelContent(followLanguage);
  liveEditors.set(owner, instance);
  instance.onDidDispose(() => liveEditors.get(owner) === instance && liveEditors.delete(owner));
  setText(instance, value, owner);
  if (hooks.help) offerHelp(instance, hooks.help);
  return instance;
}

/** As a text area gives it, though on Windows a model's lines end in `\r\n`. */
export function textOf(instance: Instance): string {
  return instance.getValue({ preserveBOM: false, lineEnding: "\n" });
}

/** Both ends of each selection, as offsets in `textOf`. */
export function selectionOf(instance: Instance): number[] {
  const ends = (instance.getSelections() ?? []).flatMap((it) => [it.getStartPosition(), it.getEndPosition()]);
  return ends.map(({ lineNumber, column }) => offsetOf({ line: lineNumber, column }, textOf(instance)));
}

/** Text from elsewhere starts a new history: undoing it would wipe out what another tab or some code wrote. */
export function setText(instance: Instance, text: string, owner: object): void {
  if (textOf(instance) === toEditorText(text)) return;
  const view = instance.saveViewState();
  const [edit, model] = [ownEdits.get(owner), instance.getModel()];
  ownEdits.delete(owner);
  if (model && edit?.after === text) {
    if (textOf(instance) !== toEditorText(edit.before)) instance.setValue(edit.before);
    model.pushStackElement();
    model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
    model.pushStackElement();
  } else instance.setValue(text);
  instance.restoreViewState(view);
}
