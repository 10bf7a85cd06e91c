import "sandtab/element";
import "./snippet.css";

/**
 * Shows each `code` of a URL in an editor of its own. They share their variables, and running one first runs those above
 * it. As in any cell, code runs only when asked, with no network, and nothing of it is stored.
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

/**
 * Lets the frame grow and shrink with its cells. It posts `{ sandtabHeight }` to the parent page, whose script sets the
 * frame's height and answers `"sandtab:fitted"`. Until that answer, and for good on a page without the script, the
 * cells fit themselves to the frame. src/app/transfer/embed-snippet.ts writes the parent's half.
 */
function reportHeight(): void {
  if (parent === window) return;
  const root = document.documentElement;
  // Any site may frame this page, and a height is no secret from the page that shows it.
  const report = () => parent.postMessage({ sandtabHeight: Math.ceil(root.getBoundingClientRect().height) }, "*");
  new ResizeObserver(report).observe(root);
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data === "sandtab:fitted") root.classList.add("fitted");
  });
  // A browser may hold back the observer while the frame is out of sight.
  report();
}
