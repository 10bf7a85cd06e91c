// Monaco, with only the features and languages that the playground uses. Loaded on demand: see load.ts.

import { editor, KeyCode, KeyMod, languages, Range } from "monaco-editor/editor";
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
import EditorWorker from "monaco-editor/editor/editor.worker.js?worker";
import type { Completion } from "sandtab";
import { isDark } from "../state/settings.js";
import { languageNames } from "../ui/languages.js";
import { themes } from "./themes.js";

export type Instance = editor.IStandaloneCodeEditor;
export type Completer = (code: string, cursor: number) => Promise<Completion | undefined>;

export const { colorize } = editor;

/** styles/editor.css sets still code in the same type, so that nothing moves when an editor takes its place. */
const SHARED_OPTIONS: editor.IStandaloneEditorConstructionOptions = {
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 13,
  lineHeight: 20,
  padding: { top: 10, bottom: 10 },
  automaticLayout: true,
  bracketPairColorization: { enabled: false },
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
    horizontalScrollbarSize: 6,
    verticalScrollbarSize: 6,
  },
  // Enter must always mean a new line.
  acceptSuggestionOnEnter: "off",
  wordBasedSuggestions: "off",
};

const completers = new WeakMap<editor.ITextModel, Completer>();
/** The texts edited most recently, oldest first. Keeping a model keeps its undo history. */
const models = new Map<object, editor.ITextModel>();
const MOST_MODELS = 50;

globalThis.MonacoEnvironment = { getWorker: () => new EditorWorker() };
editor.defineTheme("sand-light", themes.light);
editor.defineTheme("sand-dark", themes.dark);
isDark.subscribe((dark) => editor.setTheme(dark ? "sand-dark" : "sand-light"));
document.fonts.addEventListener("loadingdone", () => editor.remeasureFonts());

// These run cells, so they are left to bubble up to the notebook.
editor.addKeybindingRules([
  { keybinding: KeyMod.CtrlCmd | KeyCode.Enter, command: null },
  { keybinding: KeyMod.Shift | KeyCode.Enter, command: null },
  { keybinding: KeyMod.Alt | KeyCode.Enter, command: null },
]);

languages.registerCompletionItemProvider(languageNames, {
  triggerCharacters: ["."],
  async provideCompletionItems(model, position) {
    const completion = await completers.get(model)?.(model.getValue(), model.getOffsetAt(position));
    if (!completion) return;
    const range = Range.fromPositions(model.getPositionAt(completion.start), position);
    return {
      suggestions: completion.matches.map(({ text, kind }) => ({
        label: text,
        insertText: text,
        kind: kindOf(kind),
        range,
      })),
    };
  },
});

function kindOf(kind: string): languages.CompletionItemKind {
  const kinds: Record<string, unknown> = languages.CompletionItemKind;
  const known = kinds[kind.charAt(0).toUpperCase() + kind.slice(1)];
  return typeof known === "number" ? known : languages.CompletionItemKind.Variable;
}

export interface EditorSetup {
  /** Whose text it is. The same owner gets its undo history back. */
  owner: object;
  value: string;
  language: string;
  complete?: Completer;
  options: editor.IStandaloneEditorConstructionOptions;
}

export function createEditor(host: HTMLElement, { owner, value, language, complete, options }: EditorSetup): Instance {
  const model = models.get(owner) ?? editor.createModel(value, language);
  models.delete(owner);
  models.set(owner, model);
  for (const [oldOwner, old] of models) {
    if (models.size <= MOST_MODELS || old.isAttachedToEditor() || old === model) continue;
    old.dispose();
    models.delete(oldOwner);
  }
  editor.setModelLanguage(model, language);
  model.updateOptions({ bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false } });
  if (complete) completers.set(model, complete);
  const instance = editor.create(host, { ...SHARED_OPTIONS, ...options, model });
  setText(instance, value);
  return instance;
}

/** As an edit that can be undone. Line ends alone make no difference, since a model has only one kind. */
export function setText(instance: Instance, text: string): void {
  const model = instance.getModel();
  if (!model || model.getValue(editor.EndOfLinePreference.LF) === text.replace(/\r\n?/g, "\n")) return;
  model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
}
