import type { Output } from "../protocol/outputs.js";
import documentCss from "./document.css?inline";
import { escapeHtml, h } from "./dom.js";
import { linkAnchors } from "./links.js";
import { markdownView } from "./markdown.js";
import type { MarkdownOptions, ViewOptions } from "./options.js";
import { OutputArea } from "./output-area.js";
import { STYLED_TAG, type StyledElement } from "./styled.js";
import { block, themeCss } from "./theme.js";
import { withStillWidgets } from "./widgets/still.js";

const POLICY =
  "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/**
 * Some trees, such as a list item straight inside another, do not parse back as they were written, and their end tags
 * would close the box that contains them. This reparses `content` until it does.
 */
function makeReparsable(content: Element): void {
  const inert = document.implementation.createHTMLDocument().createElement("div");
  for (let round = 0; round < 4; round++) {
    const markup = content.innerHTML;
    inert.innerHTML = markup;
    if (inert.innerHTML === markup) return;
    content.replaceChildren(...inert.childNodes);
  }
  content.replaceChildren(content.textContent);
}

/** The content of `container` as markup, with each guest's scoped rules in a `<style>` of their own. */
function serialize(container: HTMLElement): string {
  for (const box of container.querySelectorAll<StyledElement>(`${STYLED_TAG}.sandtab-markup`)) {
    makeReparsable(box.firstElementChild as Element);
    // The text of a <style> is saved unescaped, where "</style>" in a CSS string would end it.
    if (box.css) box.prepend(h("style", {}, box.css.replace(/<(?=[/!a-z])/gi, "\\3c ")));
  }
  linkAnchors(container);
  return container.innerHTML;
}

/** Outputs as sanitised markup that refers to nothing outside itself. `htmlDocument` supplies the theme. Needs a DOM. */
export function outputsToHtml(outputs: readonly Output[]): string {
  const container = h("div");
  const options: ViewOptions = { whole: true };
  new OutputArea(container, options).set(withStillWidgets(outputs));
  return serialize(container);
}

/** Markdown as sanitised markup, as `outputsToHtml` gives. Images are kept if their source is a data: URL. */
export function markdownToHtml(source: string): string {
  return serialize(h("div", {}, block("markdown", markdownView(source, { isProse: true }))));
}

export interface CellToSave extends Pick<MarkdownOptions, "resolveImage"> {
  cell_type: string;
  source: string;
  outputs?: readonly Output[];
}

/**
 * A notebook's cells as a still element with nothing folded away, for printing. `ready` is set if it lacks pictures or
 * charts as yet, and resolves when it has them.
 */
export function cellsToElement(cells: readonly CellToSave[]): { element: HTMLElement; ready?: Promise<void> } {
  const container = h("div");
  const pendingImages: Promise<void>[] = [];
  for (const { cell_type, source, outputs = [], resolveImage } of cells) {
    const options: ViewOptions = { whole: true, resolveImage, pendingImages };
    const section = container.appendChild(h("section"));
    if (cell_type === "markdown")
      section.append(block("markdown", markdownView(source, { ...options, isProse: true })));
    else {
      new OutputArea(section, options).set(withStillWidgets(outputs));
      if (source) section.prepend(h("pre", { className: "sandtab-source" }, source));
    }
  }
  if (pendingImages.length === 0) return { element: container };
  return { element: container, ready: Promise.all(pendingImages).then(() => {}) };
}

/** A notebook's cells as sanitised markup, with their images embedded and links from one to another in working order. */
export async function cellsToHtml(cells: readonly CellToSave[]): Promise<string> {
  const { element, ready } = cellsToElement(cells);
  await ready;
  return serialize(element);
}

/** One printable file whose CSP allows no script and no request. `bodyHtml` is markup, and is not sanitised here. */
export function htmlDocument(title: string, bodyHtml: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${themeCss}${documentCss}</style>
</head>
<body>
<main>
${bodyHtml}
</main>
</body>
</html>
`;
}
