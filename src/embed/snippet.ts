import "sandtab/element";
import { reportHeight } from "./height.js";
import "./snippet.css";

/**
 * Shows each `code` of a URL in an editor of its own. They share their variables, and running one first runs those above
 * it. As in any cell, code runs only when asked, with no storage and no network.
 */
export function showSnippet(
  fragment: URLSearchParams,
  packagesUrl: string | undefined,
  pypiUrl: string | undefined,
  npmUrl: string | undefined,
): void {
  const theme = ["light", "dark"].find((it) => it === fragment.get("theme")) ?? "auto";
  document.documentElement.dataset.theme = theme;

  const language = fragment.get("language");
  const attributes = {
    theme,
    editor: "",
    context: "snippet",
    language,
    "packages-url": packagesUrl,
    "pypi-url": pypiUrl,
    "npm-url": npmUrl,
  };
  for (const code of fragment.has("code") ? fragment.getAll("code") : [""]) {
    const cell = document.createElement("sandtab-cell");
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "string") cell.setAttribute(name, value);
    }
    cell.textContent = code;
    document.body.append(cell);
  }
  reportHeight();
}
