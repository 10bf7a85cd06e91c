import "sandtab/element";
import "./snippet.css";

/** Shows code from a URL in an editor. As in any cell, it runs only when asked, with no storage and no network. */
export function showSnippet(fragment: URLSearchParams, packagesUrl: string | undefined): void {
  const theme = ["light", "dark"].find((it) => it === fragment.get("theme")) ?? "auto";
  document.documentElement.dataset.theme = theme;

  const cell = document.createElement("sandtab-cell");
  const attributes = { theme, editor: "", language: fragment.get("language"), "packages-url": packagesUrl };
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") cell.setAttribute(name, value);
  }
  cell.textContent = fragment.get("code");
  document.body.append(cell);
}
