import DOMPurify, { type Config } from "dompurify";
import { textOn } from "./contrast.js";
import { safeDeclarations, safeValue, scopeSheet } from "./css.js";
import { h } from "./dom.js";
import { settleImage } from "./images.js";
import { settleLink } from "./links.js";
import type { ViewOptions } from "./options.js";
import { styled } from "./styled.js";

const words = (text: string) => text.split(/\s+/);

/** HTML is allowed by name. SVG and MathML come from DOMPurify's lists, less what can fetch or animate. */
const config = {
  USE_PROFILES: { svg: true, mathMl: true },
  ADD_TAGS: words(`a abbr address article aside b bdi bdo big blockquote br caption center cite code col colgroup dd del
    details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i img input ins kbd label li mark
    meter ol p pre progress q rp rt ruby s samp section small span strike strong style sub summary sup table tbody td
    tfoot th thead time tr tt u ul use var wbr`),
  ADD_ATTR: words(`abbr align alt bgcolor border cellpadding cellspacing checked colspan datetime dir disabled face for
    headers hidden high low open optimum reversed rowspan scope size span src start title valign value`),
  FORBID_TAGS: words("image mglyph tref glyphref altglyph mpath view animatecolor animatemotion animatetransform"),
  FORBID_ATTR: words("tabindex aria-owns aria-modal aria-live"),
  ALLOW_DATA_ATTR: false,
  ALLOWED_URI_REGEXP: /^(?:(?:https?|mailto|attachment):|(?![a-z][a-z\d+.-]*:))/i,
  // Every id gets a prefix and every name is removed below, which keeps ids such as "title" usable.
  SANITIZE_DOM: false,
  FORCE_BODY: true,
  RETURN_DOM_FRAGMENT: true,
} satisfies Config;

const ID_LISTS = /^(for|headers|aria-(labelledby|describedby|controls|details|errormessage|flowto|activedescendant))$/;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

let purifier: ReturnType<typeof DOMPurify> | undefined;

/** A name for one piece of markup. It depends on the content alone, so saving an output twice gives the same text. */
function scopeName(html: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < html.length; index++) hash = Math.imul(hash ^ html.charCodeAt(index), 0x01000193);
  return `sandtab-${(hash >>> 0).toString(36)}`;
}

function confineAttributes(element: HTMLElement, scope: string, scratch: CSSStyleDeclaration): void {
  const isLink = element instanceof HTMLAnchorElement;
  const isSvg = element.namespaceURI === SVG_NAMESPACE;
  const anchor = element.getAttribute("id") ?? (isLink ? element.getAttribute("name") : null);
  for (const attribute of [...element.attributes]) {
    const { localName: name, value } = attribute;
    let safe: string | undefined = value;
    if (name === "id") safe = `${scope}-${value}`;
    else if (ID_LISTS.test(name)) safe = value.replace(/\S+/g, (id) => `${scope}-${id}`);
    else if (name === "class") safe = value.replace(/(^|\s)sandtab\S*/gi, "");
    else if (name === "name" || name === "style" || (name === "src" && element.localName !== "img")) safe = undefined;
    else if (/(^|:)href$/.test(attribute.name) && !(isLink && attribute.name === "href")) {
      safe = isSvg && element.localName !== "a" && value.startsWith("#") ? `#${scope}-${value.slice(1)}` : undefined;
    } else if (isSvg && !name.startsWith("aria-")) safe = safeValue(name, value, scope);

    if (safe === undefined) element.removeAttributeNode(attribute);
    else if (safe !== value) attribute.value = safe;
    if (attribute.name === "style") {
      // Through CSSOM, which a strict CSP allows where it refuses the attribute.
      scratch.cssText = value;
      element.style.cssText = safeDeclarations(scratch, scope);
    }
  }
  if (anchor) element.setAttribute("data-sandtab-anchor", anchor);
}

/** Through an attribute and markup.css, since an inline colour would outweigh the guest's own rules. */
function markBackground(element: HTMLElement, scratch: CSSStyleDeclaration): void {
  if (!element.matches("[bgcolor], [style*=background]")) return;
  scratch.cssText = element.style.cssText;
  scratch.backgroundColor ||= element.getAttribute("bgcolor") ?? "";
  const { color, "color-scheme": scheme } = textOn(scratch);
  if (scheme) element.setAttribute("data-sandtab-on", color ? scheme : "unknown");
}

/**
 * Guest markup as an element that runs no script, requests nothing, and can neither restyle nor cover the page.
 * All of that is settled while the nodes still belong to an inert document, where nothing loads.
 */
export function sanitize(html: string, options: ViewOptions): HTMLElement {
  // An instance of our own, so that hooks and settings that the page gave DOMPurify do not apply.
  purifier ??= DOMPurify(window);
  const fragment = purifier.sanitize(html, config) ?? new DocumentFragment();
  const scope = scopeName(html);
  const scratch = h("div").style;
  let css = "";
  for (const element of fragment.querySelectorAll<HTMLElement>("*")) {
    if (element.localName === "style") {
      css += scopeSheet(element.textContent, scope);
      element.remove();
    } else if (element instanceof HTMLInputElement && element.type !== "checkbox") {
      // Checkboxes stay, for task lists and for the sections that xarray and scikit-learn fold with them.
      element.remove();
    } else {
      confineAttributes(element, scope, scratch);
      markBackground(element, scratch);
      if (element instanceof HTMLAnchorElement) settleLink(element, options);
      if (element instanceof HTMLImageElement) settleImage(element, options);
    }
  }
  const box = styled("sandtab-markup", css, h("div", { className: scope }, fragment));
  // Inline, so that it holds in saved markup too. Paint containment clips even what is `position: fixed`.
  box.style.cssText = "display: block; contain: content; overflow: auto";
  // What may scroll sideways must be within the keyboard's reach.
  if (box.querySelector("table, math[display=block]")) box.tabIndex = 0;
  return box;
}
