import type { MarkdownOptions } from "./options.js";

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

/** Scrolls to the element, in any output or Markdown cell beside `link`, that had this id or has this heading. */
function scrollToAnchor(link: Element, name: string): void {
  const slug = (text: string) => text.trim().replace(/\s+/g, "-").toLowerCase();
  const root = link.getRootNode() as ParentNode;
  const targets = root.querySelectorAll<HTMLElement>("[data-sandtab-anchor], .sandtab-markup :is(h1,h2,h3,h4,h5,h6)");
  const isNamed = (it: HTMLElement) =>
    it.dataset.sandtabAnchor === name || (/^H\d$/.test(it.tagName) && slug(it.textContent) === slug(name));
  [...targets].find(isNamed)?.scrollIntoView();
}

/** No link navigates the page: one to the web opens a new tab, and a relative one is the caller's to follow. */
export function settleLink(link: HTMLAnchorElement, { onLink }: MarkdownOptions): void {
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
  if (/^(https?:\/\/|mailto:)/i.test(href)) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  else if (href.startsWith("#")) handle(() => scrollToAnchor(link, decodeUrl(href.slice(1))));
  else if (onLink && isRelative(href)) handle(() => onLink(href));
  else link.removeAttribute("href");
}
