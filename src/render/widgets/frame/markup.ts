// The stock views put a widget's HTML into the document as it is. No policy stops a <link rel=preconnect> in that.

import * as controls from "@jupyter-widgets/controls";
import DOMPurify from "dompurify";
import { h } from "../../dom.js";
import { latexToHtml } from "../../maths.js";
import { sanitize } from "../../sanitize.js";
import { block } from "../../theme.js";

export function sanitizeDescription(html: string): string {
  const ALLOWED_TAGS = "abbr b br code em i li ol span strong sub sup ul".split(" ");
  return DOMPurify.sanitize(html, { ALLOWED_TAGS, ALLOWED_ATTR: ["class", "style", "title"] });
}

/** A browser connects to a link's host as soon as the pointer is on it, so links keep their address only as a tooltip. */
export function disarmLinks(root: HTMLElement): void {
  new MutationObserver(() => {
    for (const link of root.querySelectorAll<HTMLAnchorElement>("a[href]")) {
      if (/^(https?|mailto):/.test(link.href)) link.title = link.href;
      link.removeAttribute("href");
    }
  }).observe(root, { subtree: true, childList: true });
}

/** Draws the formulas in an element's text. The stock views would look for MathJax. */
function typeset(element: HTMLElement, text?: string): void {
  if (text !== undefined) element.textContent = text;
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  for (const node of nodes.filter(({ data }) => /\$.+\$|\\[[(]|\\begin/s.test(data))) {
    node.replaceWith(...(sanitize(latexToHtml(node.data), {}).firstChild?.childNodes ?? []));
  }
}

controls.DescriptionView.prototype.typeset = typeset;

/** As in Jupyter, its style sheets apply to the widgets round it too. The frame's policy lets them load nothing. */
function showHtml(content: HTMLElement, value: unknown): void {
  const html = String(value ?? "");
  const sheets = /<style/i.test(html)
    ? new DOMParser().parseFromString(html, "text/html").querySelectorAll("style")
    : [];
  const styles = [...sheets].map((sheet) => h("style", {}, sheet.textContent));
  content.replaceChildren(block("widget", sanitize(html, {})), ...styles);
}

export class HTMLView extends controls.HTMLView {
  override update(): void {
    showHtml(this.content, this.model.get("value"));
  }
}

export class HTMLMathView extends controls.HTMLMathView {
  override update(): void {
    showHtml(this.content, this.model.get("value"));
    typeset(this.content.firstChild as HTMLElement);
  }
}
