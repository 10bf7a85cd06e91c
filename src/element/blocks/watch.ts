// Turns the code blocks that a site generator made into cells.
//
// React and Vue fail when an element that they own is moved. So a cell goes into the block's shadow tree, and shows the
// block's children through a slot: the page's own tree stays as it was.

import { languageCalled } from "../../protocol/languages.js";

const LANGUAGE_CLASS = /(?:^|\s)(?:language|lang|highlight)-(\S+)/;

/**
 * The language that a generator's classes give a block: on it, within it or on the element round it. It is `fallback`
 * where they give none, and undefined for one that cannot run.
 */
function languageOf(block: Element, fallback: string): string | undefined {
  const holders = [
    block,
    ...block.querySelectorAll("pre, code"),
    block.parentElement,
    block.closest("[class*=highlight-]"),
  ];
  const name = holders.map((it) => it && LANGUAGE_CLASS.exec(it.className)?.[1]).find(Boolean);
  if (!name) return fallback;
  // Sphinx calls a block "default" when it is Python because nothing else was said.
  return /^default$/i.test(name) ? "python" : languageCalled(name.toLowerCase());
}

/** The parts of a cell, so that a page can style them through the block. */
const PARTS = "frame editor toolbar button run step stop reset edit status output input problem".replaceAll(" ", ",");

/** The blocks that have a cell, whichever selector found them. */
const taken = new WeakSet<Element>();

export function watchBlocks(selector: string, attributes: Record<string, string>): void {
  /** This selector's blocks, with what each showed when its cell last read it. */
  const contents = new Map<Element, string>();

  function update(): void {
    const found = new Set<Element>();
    for (const match of document.querySelectorAll(selector)) {
      const element = match.closest("pre") ?? match;
      const language = languageOf(element, attributes.language ?? "python");
      if (!language || !(element.matches("pre") || element.querySelectorAll("pre:not(.linenos *)").length === 1))
        continue;
      if (element.closest("sandtab-cell") || isWithin(element, found)) continue;
      const block = element.matches("div") ? element : wrapperOf(element);
      if (!contents.has(block) && isWithin(block, taken)) continue;
      found.add(block);
      const content = language + block.textContent;
      if (contents.get(block) === content) continue;
      contents.set(block, content);
      taken.add(block);
      const cell = block.shadowRoot?.querySelector("sandtab-cell");
      // A change to any attribute makes a cell read its code again.
      if (cell) cell.setAttribute("language", language);
      else shadowOf(block).replaceChildren(createCell(block, { context: "page", ...attributes, language }));
    }
    for (const block of contents.keys()) {
      if (found.has(block)) continue;
      contents.delete(block);
      taken.delete(block);
      shadowOf(block).replaceChildren(document.createElement("slot"));
    }
  }

  update();
  const changes = { childList: true, characterData: true, subtree: true };
  new MutationObserver(update).observe(document, changes);
}

/** Generators nest their wrappers, and a selector may fit several. The outermost becomes the cell. */
function isWithin(element: Element | null, blocks: Pick<WeakSet<Element>, "has">): boolean {
  return element !== null && (blocks.has(element) || isWithin(element.parentElement, blocks));
}

/** A `<pre>` cannot have a shadow tree. It borrows the `<div>` that holds it alone, or else gets one. */
function wrapperOf(element: Element): Element {
  const parent = element.parentElement;
  if (parent?.matches("div") && (parent.childNodes.length === 1 || taken.has(parent))) return parent;
  const wrapper = document.createElement("div");
  element.replaceWith(wrapper);
  wrapper.append(element);
  return wrapper;
}

function shadowOf(block: Element): ShadowRoot {
  return block.shadowRoot ?? block.attachShadow({ mode: "open" });
}

function createCell(block: Element, attributes: Record<string, string>): HTMLElement {
  const cell = document.createElement("sandtab-cell");
  for (const [name, value] of Object.entries({ exportparts: PARTS, ...attributes })) cell.setAttribute(name, value);
  cell.classList.add("in-block");
  if (getComputedStyle(block).marginBottom !== "0px") cell.style.margin = "0";
  cell.append(document.createElement("slot"));
  return cell;
}
