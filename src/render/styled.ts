export const STYLED_TAG = "sandtab-styled";

export interface StyledElement extends HTMLElement {
  css: string;
}

type Root = Document | ShadowRoot;

const adopted = new WeakMap<Root, Map<string, { sheet: CSSStyleSheet; users: number }>>();

/** Applies `css` to a root until the returned function is called. Equal texts share one sheet. */
function adopt(root: Root, css: string, view: typeof globalThis): () => void {
  const sheets = adopted.get(root) ?? new Map();
  adopted.set(root, sheets);
  const entry = sheets.get(css) ?? { sheet: new view.CSSStyleSheet(), users: 0 };
  if (entry.users++ === 0) {
    sheets.set(css, entry);
    entry.sheet.replaceSync(css);
    root.adoptedStyleSheets.push(entry.sheet);
  }
  return () => {
    if (--entry.users > 0) return;
    sheets.delete(css);
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== entry.sheet);
  };
}

function define(): void {
  customElements.define(
    STYLED_TAG,
    class extends HTMLElement implements StyledElement {
      css = "";
      #release?: () => void;

      connectedCallback() {
        const view = this.ownerDocument.defaultView;
        // Callbacks are queued, so the element may have left again by now.
        if (!this.css || !view || !this.isConnected) return;
        this.#release ??= adopt(this.getRootNode() as Root, this.css, view);
      }

      disconnectedCallback() {
        this.#release?.();
        this.#release = undefined;
      }
    },
  );
}

/**
 * A block whose `css` applies to whichever document or shadow root it is in, for as long as it is there. That is what
 * a `<style>` does, but a strict CSP refuses those and allows constructed sheets.
 */
export function styled(className: string, css: string, ...children: (Node | string)[]): StyledElement {
  if (!customElements.get(STYLED_TAG)) define();
  const element = Object.assign(document.createElement(STYLED_TAG), { className, css });
  element.append(...children);
  return element;
}
