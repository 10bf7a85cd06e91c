import "sandtab/element";
import { inject, onTestFinished } from "vitest";

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** A child of a cell, such as its check. */
export const slot = (name, text) => `<pre slot="${name}"><code>${escaped(text)}</code></pre>`;

/** Adds a cell to the page. All of one language share a context, which the first keeps alive for the whole file. */
export function addCell(code, children = "", attributes = "", cleanUp = onTestFinished) {
  const common = `context="page" packages-url="${inject("packagesUrl")}"`;
  const html = `<sandtab-cell ${attributes} ${common}><pre>${escaped(code)}</pre>${children}</sandtab-cell>`;
  document.body.insertAdjacentHTML("beforeend", html);
  const cell = document.body.lastElementChild;
  cleanUp(() => cell.remove());
  return cell;
}

export const partOf = (cell, name) => cell.shadowRoot.querySelector(`[part~=${name}]`);

export const messageFor = async (cell, code) => (await Object.assign(cell, { code }).check()).message;
