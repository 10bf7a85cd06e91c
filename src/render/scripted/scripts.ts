// Runs a document's own scripts in a sealed frame as a browser would have, except that their loops are guarded.

import { messageOf } from "../../protocol/errors.js";
import { h } from "../dom.js";
import { guardLoops } from "../sealed/guard-loops.js";
import { runScript } from "../sealed/run-script.js";

const CLASSIC = /^((text|application)\/(java|ecma)script)?$/i;
const MAX_REMARKS = 3;
const REMARK_STYLE = "margin: 0.3em 0; font-size: 0.875rem; font-style: italic; opacity: 0.75; overflow-wrap: anywhere";
/** A longer script is a library, which is seldom what loops by mistake, and would take a second to guard. */
const MAX_GUARDED_CHARS = 300_000;

export type ScriptType = "script" | "module";

const remarks = new Set<string>();

/** Without this, a script that fails leaves only an empty space. */
export function remark(text: string): void {
  if (remarks.has(text) || remarks.size >= MAX_REMARKS) return;
  remarks.add(text);
  document.body.appendChild(h("p", {}, text.slice(0, 300))).style.cssText = REMARK_STYLE;
}

export function refused(url: string): void {
  remark(`Outputs make no requests, so ${url} was not loaded.`);
}

export function remarkOnErrors(): void {
  addEventListener("error", ({ message }) => {
    if (!message.startsWith("ResizeObserver")) remark(message);
  });
  addEventListener("unhandledrejection", ({ reason }) => remark(`Uncaught ${messageOf(reason)}`));
}

export function guarded(source: string, type: ScriptType): string {
  return source.length > MAX_GUARDED_CHARS ? source : guardLoops(source, type);
}

/** The policy allows no inline code, so handlers that are attributes become properties. */
function compileHandlers(element: Element): void {
  for (const { name, value } of [...element.attributes]) {
    if (!name.startsWith("on") || !(name in element)) continue;
    element.removeAttribute(name);
    Reflect.set(element, name, function (this: Element, event: Event) {
      return new Function("event", guardLoops(value, "script")).call(this, event);
    });
  }
}

/** Calls back for each element that is added to the document from now on, at any depth. */
export function onEachAdded(visit: (element: Element) => void): void {
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node instanceof Element) [node, ...node.querySelectorAll("*")].forEach(visit);
    }
  }).observe(document, { subtree: true, childList: true });
}

export function typeOf({ type }: HTMLScriptElement): ScriptType | undefined {
  return type === "module" ? type : CLASSIC.test(type) ? "script" : undefined;
}

/**
 * Starts a document whose scripts a DOMParser made, which never run by themselves. `sourceOf` gives the code of one, or
 * undefined to pass it over.
 */
export async function startScripts(
  sourceOf: (script: HTMLScriptElement, type: ScriptType) => Promise<string | undefined>,
  scripts: HTMLScriptElement[],
): Promise<void> {
  document.querySelectorAll("body, body *").forEach(compileHandlers);
  onEachAdded(compileHandlers);
  const waits = (script: HTMLScriptElement) => script.type === "module" || (script.defer && script.src !== "");
  for (const script of [...scripts.filter((it) => !waits(it)), ...scripts.filter(waits)]) {
    const type = typeOf(script);
    const source = type && (await sourceOf(script, type));
    if (source !== undefined) await runScript(source, type === "module" ? type : "");
  }
  document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
  dispatchEvent(new Event("load"));
}
