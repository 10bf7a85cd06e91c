// Shows an output's own markup, and runs its scripts.

import { h } from "../dom.js";
import { guardLoops } from "../sealed/guard-loops.js";
import { serve } from "../sealed/inside.js";
import { runScript } from "../sealed/run-script.js";
import css from "./document.css?raw";
import { guarded, refused, remarkOnErrors, startScripts } from "./scripts.js";
import type { Scripted } from "./view.js";

function showHtml(html: string): Promise<void> {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  const scripts = [...parsed.querySelectorAll("script")];
  document.head.append(...parsed.head.childNodes);
  document.body.append(...parsed.body.childNodes);
  return startScripts(async (script, type) => {
    const src = script.getAttribute("src");
    if (src && !src.startsWith("data:")) return void refused(src);
    return guarded(src ? await (await fetch(src)).text() : script.text, type);
  }, scripts);
}

serve<Scripted>((page) => {
  // Libraries that have a dark look find it by this class.
  const restyle = () => document.documentElement.classList.toggle("dark", page.theme.dark);
  restyle();
  document.head.append(h("style", {}, css));
  remarkOnErrors();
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
