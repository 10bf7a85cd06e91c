import type { editor } from "monaco-editor/editor";

type Palette = Record<"text" | "comment" | "keyword" | "string" | "number" | "type" | "surface" | "selection", string>;

/** Every token colour has a contrast of 4.5 or more on the code surface. */
function theme(base: editor.BuiltinTheme, palette: Palette): editor.IStandaloneThemeData {
  const { text, comment, keyword, string, number, type, surface, selection } = palette;
  const tokens = { "": text, comment, keyword, string, regexp: string, number, type, tag: type, variable: number };
  return {
    base,
    inherit: false,
    rules: [
      ...Object.entries(tokens).map(([token, foreground]) => ({ token, foreground })),
      // Its operators are mostly words, such as JOIN and AND.
      { token: "operator.sql", foreground: keyword },
      { token: "predefined.sql", foreground: type },
      { token: "strong", fontStyle: "bold" },
    ],
    colors: {
      "editor.background": surface,
      "editor.foreground": text,
      "editor.selectionBackground": selection,
      "editorLineNumber.foreground": comment,
      // Brackets are not coloured by depth, which still code could not match.
      ...Object.fromEntries([1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, text])),
      "editorWidget.background": surface,
      "editorSuggestWidget.selectedBackground": selection,
      "editorSuggestWidget.selectedForeground": text,
      "editorSuggestWidget.selectedIconForeground": text,
      "editorSuggestWidget.highlightForeground": keyword,
      "editorSuggestWidget.focusHighlightForeground": text,
      "editorLineNumber.activeForeground": text,
      "scrollbarSlider.background": `${comment}40`,
      focusBorder: "#00000000",
    },
  };
}

export const themes = {
  light: theme("vs", {
    text: "#26231e",
    comment: "#6f695c",
    keyword: "#a03a12",
    string: "#0f6b50",
    number: "#1d5bb0",
    type: "#7443b0",
    surface: "#f7f5f0",
    selection: "#c8e4df",
  }),
  dark: theme("vs-dark", {
    text: "#e9e5dc",
    comment: "#9c968a",
    keyword: "#f2a172",
    string: "#8fd3b0",
    number: "#8fbcf5",
    type: "#cdb0f2",
    surface: "#22221f",
    selection: "#25514c",
  }),
};
