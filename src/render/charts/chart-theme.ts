import type { Theme } from "../sealed/messages.js";

/** A background of the author's, a table's fill, or black ink. Each was chosen to go with a light chart. */
const PRESUMES_LIGHT = /"(\w*bgcolor|background)":|"fill":\{"color"|"(color|stroke|fill|value)":"(black|#000|#000000)"/;

/** The page's theme, unless it is dark and what the author wrote would be lost in it. */
export function chartTheme(authored: object, theme: Theme): Theme {
  if (!theme.dark || !PRESUMES_LIGHT.test(JSON.stringify(authored))) return theme;
  return { ...theme, dark: false, color: "black", background: "white" };
}
