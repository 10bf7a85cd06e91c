// Shows an output's own markup, and runs its scripts as a browser would have, except that their loops are guarded.

import { messageOf } from "../../protocol/errors.js";
import { h } from "../dom.js";
import { guardLoops } from "../sealed/guard-loops.js";
import { serve } from "../sealed/inside.js";
import { runScript } from "../sealed/run-script.js";
import css from "./document.css?raw";
import type { Scripted } from "./view.js";

const CLASSIC = /^((text|application)\/(java|ecma)script)?$/i;
const MAX_REMARKS = 3;
/** A longer script is a library, which is seldom what loops by mistake, and would take a second to guard. */
const MAX_GUARDED_CHARS = 300_000;

const remarks = new Set<string>();

/** Without this, a script that fails leaves only an empty space. */
function remark(text: string): void {
  if (remarks.has(text) || remarks.size >= MAX_REMARKS) return;
  remarks.add(text);
  document.body.append(h("p", { className: "sandtab-remark" }, text.slice(0, 300)));
}

const refused = (url: string) => remark(`Outputs make no requests, so ${url} was not loaded.`);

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

async function showHtml(html: string): Promise<void> {
  // Scripts that a DOMParser made never run, wherever they are put.
  const parsed = new DOMParser().parseFromString(html, "text/html");
  const scripts = [...parsed.querySelectorAll("script")];
  document.head.append(...parsed.head.childNodes);
  document.body.append(...parsed.body.childNodes);
  document.body.querySelectorAll("*").forEach(compileHandlers);
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node instanceof Element) [node, ...node.querySelectorAll("*")].forEach(compileHandlers);
    }
  }).observe(document.body, { subtree: true, childList: true });

  const modules = scripts.filter(({ type }) => type === "module");
  for (const script of [...scripts.filter(({ type }) => CLASSIC.test(type)), ...modules]) {
    const src = script.getAttribute("src");
    const type = script.type === "module" ? "module" : "script";
    if (src && !src.startsWith("data:")) refused(src);
    else {
      const source = src ? await (await fetch(src)).text() : script.text;
      const guarded = source.length > MAX_GUARDED_CHARS ? source : guardLoops(source, type);
      await runScript(guarded, type === "module" ? type : "");
    }
  }
  document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
  dispatchEvent(new Event("load"));
}

serve<Scripted>((page) => {
  // Libraries that have a dark look find it by this class.
  const restyle = () => document.documentElement.classList.toggle("dark", page.theme.dark);
  restyle();
  document.head.append(h("style", {}, css));
  addEventListener("error", ({ message }) => {
    if (!message.startsWith("ResizeObserver")) remark(message);
  });
  addEventListener("unhandledrejection", ({ reason }) => remark(`Uncaught ${messageOf(reason)}`));
  addEventListener("securitypolicyviolation", ({ blockedURI }) => blockedURI.includes("//") && refused(blockedURI));
  return {
    restyle,
    receive(content) {
      if ("html" in content) return showHtml(content.html);
      // Jupyter gives such a script its output's element under this name.
      Reflect.set(window, "element", page.root.appendChild(h("div")));
      return runScript(guardLoops(content.javascript, "script"));
    },
  };
});
