import { adaptTextColour, textOn } from "./contrast.js";

/** CSS functions that cannot name a resource. Any other, such as url(), image-set() or one yet to come, is refused. */
const INERT_FUNCTIONS = new Set(
  `rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix light-dark var calc min max clamp round repeat minmax
   fit-content linear-gradient radial-gradient conic-gradient repeating-linear-gradient repeating-radial-gradient
   matrix translate translatex translatey scale scalex scaley rotate skew skewx skewy cubic-bezier steps counter
   counters rect inset circle ellipse polygon blur brightness contrast drop-shadow grayscale invert opacity saturate`.split(
    /\s+/,
  ),
);

/** Properties that act outside the box that holds an output, or declare a name for the whole page. */
const OUTREACHING = /^(view-transition|anchor-|position-anchor|animation|(-webkit-)?app-region)/;
/** Properties for which `url(#id)` names an SVG element of the same document, and is never fetched. */
const SVG_REFERENCE = /^(fill|stroke|clip-path|marker(-start|-mid|-end)?)$/;
const LOCAL_URL = /url\((["']?)#([\w.:-]+)\1\)/g;
const SELECTOR_TOKEN = /\\.|"(?:\\.|[^"\\])*"|[^\\"#(),]+|./gs;

function isInert(css: string): boolean {
  // An escape could spell a function's name.
  if (css.includes("\\")) return false;
  for (const [, name = "", call] of css.matchAll(/([\w-]+)(\()?/g)) {
    if (call && !INERT_FUNCTIONS.has(name.toLowerCase())) return false;
  }
  return true;
}

/** The value of a property or SVG attribute with its references moved into `scope`, or undefined if it could fetch. */
export function safeValue(property: string, value: string, scope: string): string | undefined {
  if (!SVG_REFERENCE.test(property)) return isInert(value) ? value : undefined;
  return isInert(value.replace(LOCAL_URL, " ")) ? value.replace(LOCAL_URL, `url(#${scope}-$2)`) : undefined;
}

/** Removes from `style` whatever could fetch or reach outside its box, and gives the rest as text. */
export function safeDeclarations(style: CSSStyleDeclaration, scope: string): string {
  let references = "";
  for (const property of [...style]) {
    const value = style.getPropertyValue(property);
    const safe = OUTREACHING.test(property) ? undefined : safeValue(property, value, scope);
    if (safe === value) continue;
    style.removeProperty(property);
    if (safe) references += `${property}: ${safe}; `;
  }
  adaptTextColour(style);
  // A shorthand that holds var() shows in no longhand, so the text as a whole is checked too.
  const rest = style.cssText;
  return references + (isInert(rest) && isClosed(rest) ? rest : "");
}

/** Custom properties keep their source text. One left open would swallow the brace that ends its rule. */
function isClosed(css: string): boolean {
  const bare = css.replace(/"[^"\n]*"|'[^'\n]*'/g, "");
  const count = (char: string) => bare.split(char).length;
  return !/["'{}]|\/\*/.test(bare) && count("(") === count(")") && count("[") === count("]");
}

/** Makes each selector of a list, as CSSOM serialises it, match only inside `scope`, whose ids carry its name. */
function scopeSelectors(list: string, scope: string): string {
  const selectors = [""];
  let depth = 0;
  for (const [token] of list.matchAll(SELECTOR_TOKEN)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (token === "," && depth === 0) selectors.push("");
    else selectors[selectors.length - 1] += token === "#" ? `#${scope}-` : token;
  }
  return selectors
    .map((selector) => selector.trim())
    .map((selector) => (/^(:root|html|body)$/.test(selector) ? `.${scope}` : `.${scope} ${selector}`))
    .join(", ");
}

function scopeRules(rules: CSSRuleList, scope: string): string {
  let css = "";
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selectors = scopeSelectors(rule.selectorText, scope);
      css += `${selectors} { ${safeDeclarations(rule.style, scope)} }\n`;
      const text = Object.entries(textOn(rule.style)).map(([property, value]) => `${property}: ${value}`);
      if (text.length > 0) css += `:where(${selectors}) { ${text.join("; ")} }\n`;
    } else if (rule instanceof CSSMediaRule && /^[\w\s():,.<>=/-]*$/.test(rule.conditionText)) {
      css += `@media ${rule.conditionText} {\n${scopeRules(rule.cssRules, scope)}}\n`;
    }
  }
  return css;
}

/** Guest CSS, rebuilt from the browser's own parse of it: style and media rules only, confined to `scope`. */
export function scopeSheet(css: string, scope: string): string {
  // A constructed sheet ignores @import, and fetches nothing while no document has adopted it.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return scopeRules(sheet.cssRules, scope);
}
