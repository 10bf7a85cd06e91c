import { askBeforeOpening } from "./ask-link.js";
import type { ViewOptions } from "./options.js";

const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

export function isRelative(url: string): boolean {
  return !/^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(url);
}

/** Percent-escapes undone. A "%" that starts none is taken as written. */
export function decodeUrl(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

/** Jupyter keeps a heading's punctuation in its anchor and GitHub drops it. Both forms give the same slug. */
function slug(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/\s+/g, "-")
    .replace(/[^\p{L}\p{N}-]/gu, "");
}

/** Finds the element, in any output or Markdown under `root`, that had an id or has a heading. */
function anchorsIn(root: ParentNode): (name: string) => Element | undefined {
  // Last to first, so that the first of a name is the one that a map keeps.
  const last = (selector: string) => [...root.querySelectorAll<HTMLElement>(selector)].reverse();
  const ids = new Map(last("[data-sandtab-anchor]").map((it) => [it.dataset.sandtabAnchor, it]));
  const headings = new Map(last(".sandtab-markup :is(h1,h2,h3,h4,h5,h6)").map((it) => [slug(it.textContent), it]));
  return (name) => ids.get(name) ?? headings.get(slug(name));
}

/** Makes the in-page links under `root` work without a script, for markup that is to be saved. */
export function linkAnchors(root: ParentNode): void {
  const find = anchorsIn(root);
  for (const link of root.querySelectorAll<HTMLElement>("a[data-sandtab-target]")) {
    const target = find(link.dataset.sandtabTarget ?? "");
    if (target) {
      target.id ||= `sandtab-heading-${slug(target.textContent)}`;
      link.setAttribute("href", `#${encodeURIComponent(target.id)}`);
    } else link.removeAttribute("href");
  }
}

/**
 * Saved markup cannot ask, and a guest's styles could disguise whatever can be clicked. So the link becomes text, which
 * its address follows.
 */
function spellOut(link: HTMLAnchorElement, { href }: URL): void {
  link.removeAttribute("href");
  if (![link.text, `${link.text}/`, `mailto:${link.text}`].includes(href)) link.after(` (${href})`);
}

/**
 * No link navigates the page. One to the web opens a new tab, and in an output only once the person has seen its address.
 * A relative one is the caller's to follow.
 */
export function settleLink(link: HTMLAnchorElement, { onLink, isProse, whole }: ViewOptions): void {
  const href = link.getAttribute("href");
  if (href === null) return;
  const handle = (follow: () => void) => {
    // The real target stays out of `href`, where a middle click would resolve it against the page.
    link.href = "#";
    link.onclick = (event) => {
      event.preventDefault();
      follow();
    };
  };
  if (/^(https?:\/\/|mailto:)/i.test(href) && URL.canParse(href)) {
    const address = new URL(href);
    if (isProse) Object.assign(link, NEW_TAB);
    else if (whole) spellOut(link, address);
    else {
      link.title = address.href;
      handle(() => askBeforeOpening(address, link.ownerDocument));
    }
  } else if (href.startsWith("#")) {
    const name = decodeUrl(href.slice(1));
    link.dataset.sandtabTarget = name;
    handle(() => anchorsIn(link.getRootNode() as ParentNode)(name)?.scrollIntoView());
  } else if (onLink && isRelative(href)) handle(() => onLink(href));
  else link.removeAttribute("href");
}
