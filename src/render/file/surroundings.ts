// What a page's script expects of a browser and a server, and a sealed frame lacks.

import { onEachAdded } from "../scripted/scripts.js";
import type { Resources } from "./resources.js";

export function provideSurroundings(resources: Resources): void {
  serveRequests(resources);
  servePictures(resources);
  for (const name of ["localStorage", "sessionStorage"]) Reflect.defineProperty(window, name, { value: storage() });
  // A sandboxed frame refuses to submit a form before its listeners have heard of it. Enter clicks the button too.
  addEventListener("click", (event) => {
    const submitter = (event.target as Element).closest?.<HTMLButtonElement>("button, input");
    if (event.defaultPrevented || submitter?.type !== "submit" || !submitter.form) return;
    event.preventDefault();
    const { form } = submitter;
    if (!form.noValidate && !submitter.formNoValidate && !form.reportValidity()) return;
    form.dispatchEvent(new SubmitEvent("submit", { submitter, bubbles: true, cancelable: true }));
  });
}

function serveRequests(resources: Resources): void {
  const ownFetch = fetch;
  window.fetch = async (given, options) => {
    const path = given instanceof Request ? undefined : resources.pathOf(String(given));
    if (path === undefined) return ownFetch(given, options);
    if ((options?.method ?? "GET").toUpperCase() !== "GET") return new Response(null, { status: 405 });
    const file = await resources.file(path);
    return new Response(file, { status: file ? 200 : 404 });
  };

  window.XMLHttpRequest = class extends XMLHttpRequest {
    #path?: string;

    override open(method: string, url: string | URL, isAsync = true): void {
      this.#path = isAsync && method.toUpperCase() === "GET" ? resources.pathOf(String(url)) : undefined;
      super.open(method, url, isAsync);
    }

    override async send(body?: XMLHttpRequestBodyInit | null): Promise<void> {
      const file = this.#path && (await resources.file(this.#path));
      if (file) super.open("GET", URL.createObjectURL(file));
      super.send(body);
    }
  };
}

/** A picture that a script makes may never be in the document, as when it is drawn on a canvas. */
function servePictures(resources: Resources): void {
  const { get, set } = Reflect.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src") as PropertyDescriptor;
  const latest = new WeakMap<object, string>();
  Reflect.defineProperty(HTMLImageElement.prototype, "src", {
    get,
    set(value: unknown) {
      const reference = String(value);
      latest.set(this, reference);
      if (resources.pathOf(reference) === undefined) set?.call(this, reference);
      else resources.url(reference).then((url) => latest.get(this) === reference && set?.call(this, url));
    },
  });
  onEachAdded((element) => resources.settle(element));
  new MutationObserver((changes) => {
    for (const { target } of changes) resources.settle(target as Element);
  }).observe(document, { subtree: true, attributeFilter: ["src", "srcset", "poster", "style"] });
}

/** It lasts as long as the frame. */
function storage(): Storage {
  const items: Record<string, string> = Object.create(null);
  const methods = {
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: unknown) => void Reflect.set(items, key, String(value)),
    removeItem: (key: string) => void Reflect.deleteProperty(items, key),
    clear: () => Object.keys(items).forEach(methods.removeItem),
    key: (index: number) => Object.keys(items)[index] ?? null,
    get length() {
      return Object.keys(items).length;
    },
  };
  return new Proxy(items, {
    get: (_, key) => Reflect.get(Object.hasOwn(methods, key) ? methods : items, key),
    set: (_, key, value) => Reflect.set(items, key, String(value)),
  }) as unknown as Storage;
}
