// The files that a page in a sealed frame refers to. It gets each from the page outside, and gives it a blob: URL.

import { refused, remark } from "../scripted/scripts.js";
import { pathOf } from "./references.js";

/** The page outside ends a frame that sends too many messages in a second. */
const MOST_AT_ONCE = 8;
const PAUSE_MS = 5;
/** Sheets that import each other twice over would otherwise grow without bound. */
const MOST_IMPORTS = 200;

/** Browsers tell pictures, fonts and media from their bytes, but not these. */
const TYPES: Record<string, string> = {
  css: "text/css",
  csv: "text/csv",
  html: "text/html",
  json: "application/json",
  svg: "image/svg+xml",
  wasm: "application/wasm",
  xml: "application/xml",
};

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const IN_URL = String.raw`url\(\s*(?:${QUOTED}|[^\s"'()]*)\s*\)`;
/** A comment or a string, which stays as it is; an import with its media; a URL. */
const CSS_TOKEN = new RegExp(
  String.raw`/\*[^]*?(?:\*/|$)|${QUOTED}|@import\s*(${IN_URL}|${QUOTED})([^;]{0,200});?|(${IN_URL})`,
  "gi",
);

/** The attributes that name a picture or a clip, by the selector of the elements that have them. */
const SOURCES = { "img, source, video, audio, input": "src", video: "poster", "image, feImage": "href" };

export class Resources {
  readonly #files = new Map<string, Promise<Blob | null>>();
  readonly #urls = new Map<string, Promise<string | undefined>>();
  readonly #waiting = new Map<string, (file: Blob | null) => void>();
  readonly #lanes: Promise<unknown>[] = [];
  #imports = 0;

  /** `home` is the page's own path. `ask` has a file sent, which then comes to `receive`. */
  constructor(
    readonly home: string,
    private readonly ask: (path: string) => void,
  ) {}

  pathOf(reference: string, from = this.home): string | undefined {
    return pathOf(reference, from, this.home);
  }

  receive(path: string, file: Blob | null): void {
    this.#waiting.get(path)?.(file?.slice(0, file.size, TYPES[path.split(".").at(-1)?.toLowerCase() ?? ""]) ?? null);
  }

  /** Each is read once, so the page sees its files as they first were. */
  file(path: string): Promise<Blob | null> {
    const known = this.#files.get(path);
    if (known) return known;
    const lane = this.#files.size % MOST_AT_ONCE;
    const file = Promise.resolve(this.#lanes[lane]).then(
      () =>
        new Promise<Blob | null>((resolve) => {
          this.#waiting.set(path, resolve);
          this.ask(path);
        }),
    );
    this.#lanes[lane] = file.then(() => new Promise((resolve) => setTimeout(resolve, PAUSE_MS)));
    this.#files.set(path, file);
    return file;
  }

  /** The text of a script or a sheet, with the path from which its own references start. A lack is remarked on. */
  async text(reference: string, from = this.home): Promise<{ text: string; path: string } | undefined> {
    if (reference.startsWith("data:")) return { text: await (await fetch(reference)).text(), path: from };
    const path = this.pathOf(reference, from);
    if (path === undefined) return void refused(reference);
    const file = await this.#needed(path);
    return file && { text: await file.text(), path };
  }

  /** What to put in the place of a reference. One that names no file of the workspace is left for the policy to judge. */
  async url(reference: string, from = this.home): Promise<string> {
    const path = this.pathOf(reference, from);
    if (path === undefined) return reference;
    if (!this.#urls.has(path))
      this.#urls.set(
        path,
        this.#needed(path).then((file) => file && URL.createObjectURL(file)),
      );
    const url = await this.#urls.get(path);
    return url ? url + (/#[\w-]+$/.exec(reference)?.[0] ?? "") : "data:,";
  }

  /** The policy allows no sheet by URL, so each import gives way to its text. */
  async css(text: string, from = this.home, importers: string[] = []): Promise<string> {
    const replacements = await Promise.all(
      Array.from(text.matchAll(CSS_TOKEN), async ([whole, imported, media, url]) => {
        const reference = (imported ?? url ?? "").replace(/^url\(\s*|\s*\)$/gi, "").replace(/^["']|["']$/g, "");
        if (imported) return this.sheet(reference, from, media, importers);
        return url && this.pathOf(reference, from) ? `url("${await this.url(reference, from)}")` : whole;
      }),
    );
    let index = 0;
    return text.replace(CSS_TOKEN, () => replacements[index++] as string);
  }

  async sheet(reference: string, from = this.home, media = "", importers: string[] = []): Promise<string> {
    const sheet = ++this.#imports <= MOST_IMPORTS && (await this.text(reference, from));
    if (!sheet || importers.includes(sheet.path)) return "";
    const text = await this.css(sheet.text, sheet.path, [...importers, sheet.path]);
    return media.trim() ? `@media ${media} {${text}}` : text;
  }

  /** Points one element at the workspace's pictures and styles. Doing it again changes nothing. */
  async settle(element: Element): Promise<void> {
    const rewrite = async (name: string, change: (value: string) => Promise<string>) => {
      const value = element.getAttribute(name);
      const changed = value === null ? value : await change(value);
      if (changed !== value && element.getAttribute(name) === value) element.setAttribute(name, changed as string);
    };
    for (const [selector, name] of Object.entries(SOURCES)) {
      if (element.matches(selector)) await rewrite(name, (value) => this.url(value));
    }
    await rewrite("srcset", async (value) => {
      const parts = value.split(/(,\s+|\s+[\d.]+[wx],?)/);
      return (await Promise.all(parts.map((it, index) => (index % 2 ? it : this.url(it))))).join("");
    });
    await rewrite("style", (value) => this.css(value));
    if (element.matches("style")) {
      const [old, text] = [element.textContent, await this.css(element.textContent)];
      if (text !== old) element.textContent = text;
    } else if (element.matches("link[rel~=stylesheet i]:not([rel~=alternate i])")) {
      const text = await this.sheet(element.getAttribute("href") ?? "", this.home, element.getAttribute("media") ?? "");
      element.replaceWith(Object.assign(document.createElement("style"), { textContent: text }));
    }
  }

  async #needed(path: string): Promise<Blob | undefined> {
    const file = await this.file(path);
    if (!file) remark(`There is no file ${path}.`);
    return file ?? undefined;
  }
}
