// Shows an HTML file as a page of its own, with what it refers to in the workspace.

import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import DOMPurify from "dompurify";
import { messageOf } from "../../protocol/errors.js";
import { refused, remark, remarkOnErrors, startScripts, typeOf } from "../scripted/scripts.js";
import { type Page, serve } from "../sealed/inside.js";
import type { FromFile, ToFile } from "./messages.js";
import { Modules } from "./modules.js";
import { Resources } from "./resources.js";
import { provideSurroundings } from "./surroundings.js";

const CHARSET = /<meta[^>]+charset\s*=\s*["']?([\w-]+)/i;
/** A blob, or anything that has neither a scheme nor a host. */
const WITHOUT_HOST = /^(?:blob:|(?![/\\]{2})(?![a-z][a-z\d+.-]*:))/i;

/** Gives the root alone, since an `<img name>` in the file can stand in for any property of its document. */
async function parsed(file: Blob): Promise<HTMLElement> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const charset = CHARSET.exec(String.fromCharCode(...bytes.subarray(0, 1024)))?.[1] ?? "utf-8";
  let text: string;
  try {
    text = legacyHookDecode(bytes, /^utf-16/i.test(charset) ? "utf-8" : charset);
  } catch {
    text = legacyHookDecode(bytes);
  }
  return Reflect.get(Document.prototype, "documentElement", new DOMParser().parseFromString(text, "text/html"));
}

function hasScripts(elements: Element[]): boolean {
  return elements.some((it) =>
    it instanceof HTMLScriptElement ? typeOf(it) : it.getAttributeNames().some((name) => name.startsWith("on")),
  );
}

/**
 * A browser opens some connections before it consults the policy, as for a nested frame or a link that is pressed. So a
 * page that nobody has agreed to run keeps only what can open none. It is never made into text again.
 */
function makeStill(root: HTMLElement): void {
  DOMPurify.sanitize(root, {
    IN_PLACE: true,
    WHOLE_DOCUMENT: true,
    SAFE_FOR_XML: false,
    SANITIZE_DOM: false,
    ADD_TAGS: ["use"],
    FORBID_ATTR: ["action", "ping"],
    ALLOWED_URI_REGEXP: WITHOUT_HOST,
  });
}

/** The frame's own styles follow the page outside. A file must look as it would in a tab. */
function takeAttributes(element: Element, from: Element): void {
  for (const name of element.getAttributeNames()) element.removeAttribute(name);
  for (const attribute of from.attributes) element.setAttributeNode(attribute.cloneNode() as Attr);
}

let follow: ((href: string) => void) | undefined;

// It is added before `serve` adds its own, which cancels every link, so it can tell whether the file's script did.
addEventListener("click", ({ target, defaultPrevented }) => {
  const href = (target as Element).closest?.("a[href]")?.getAttribute("href");
  if (href && !defaultPrevented) follow?.(href);
});

function followLink(href: string, page: Page<FromFile>, resources: Resources): void {
  const path = resources.pathOf(href);
  if (path) page.send({ followed: path });
  // A bare fragment would be resolved against the address of the page outside. Replacing spares its history.
  else if (href.startsWith("#")) location.replace(`about:srcdoc${href}`);
}

serve<ToFile, FromFile>((page) => {
  let resources: Resources | undefined;
  let source: HTMLElement | undefined;
  const restyle = () => source && takeAttributes(document.documentElement, source);

  async function show(file: Blob, files: Resources, withScripts: boolean): Promise<void> {
    source = await parsed(file);
    const elements = [...source.querySelectorAll("*")];
    const scripts = [...source.querySelectorAll("script")];
    if (!withScripts && hasScripts(elements)) page.send({ hasScripts: true });
    await Promise.all(elements.map((it) => files.settle(it)));
    if (withScripts) for (const it of source.querySelectorAll("noscript, base")) it.remove();
    else makeStill(source);
    document.querySelector("style")?.remove();
    restyle();
    const [head, body] = [source.querySelector(":scope > head"), source.querySelector(":scope > body")];
    if (!head || !body) throw new Error("A page of frames cannot be shown.");
    takeAttributes(document.body, body);
    document.head.append(...head.childNodes);
    document.body.prepend(...body.childNodes);
    follow = (href) => followLink(href, page, files);
    if (!withScripts) return;
    remarkOnErrors();
    provideSurroundings(files);
    const modules = new Modules(files);
    await startScripts(
      (script, type) =>
        modules.sourceOf(script.getAttribute("src"), script.text, type).catch((error) => void remark(messageOf(error))),
      scripts,
    );
  }

  // A relative name that a script has just written is refused once, before it is pointed at its file.
  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (blockedURI.includes("//") && !blockedURI.startsWith(new URL(document.baseURI).origin)) refused(blockedURI);
  });
  return {
    restyle,
    receive(message) {
      if ("wanted" in message) return resources?.receive(message.wanted, message.file);
      resources = new Resources(message.path, (wanted) => page.send({ wanted }));
      // The files that it waits for come through here, so this must not wait for it.
      show(message.page, resources, message.withScripts).catch(page.fail);
    },
  };
});
