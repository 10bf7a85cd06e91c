// A module at a blob: URL can import nothing by a relative name, so each name gives way to the URL of its module.

import { type Literal, type Node, parse } from "acorn";
import { simple } from "acorn-walk";
import MagicString from "magic-string";
import { guarded, type ScriptType } from "../scripted/scripts.js";
import { addressOf } from "./references.js";
import type { Resources } from "./resources.js";

const IMPORTER = "__sandtabImporter";
const RELATIVE = /^(\.{0,2}\/|file:)/;

export class Modules {
  readonly #urls = new Map<string, string>();
  /** One graph is linked at a time, so that a module which two of them share is made once. */
  #linking: Promise<unknown> = Promise.resolve();

  constructor(private readonly resources: Resources) {
    const importer = (from: string) => async (name: unknown, options?: ImportCallOptions) =>
      import(/* @vite-ignore */ await this.#inTurn(() => this.#urlOf(String(name), from, [])), options);
    Reflect.defineProperty(window, IMPORTER, { value: importer });
  }

  /** The code to run for a script element, which has `text` of its own or a `src`. */
  async sourceOf(src: string | null, text: string, type: ScriptType): Promise<string | undefined> {
    const { home } = this.resources;
    if (src && type === "module" && this.resources.pathOf(src)) {
      return `import "${await this.#inTurn(() => this.#urlOf(addressOf(this.resources.pathOf(src) as string), home, []))}";`;
    }
    const script = src ? await this.resources.text(src) : { text, path: home };
    return script && this.#inTurn(() => this.#linked(script.text, type, script.path, []));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#linking.then(work);
    this.#linking = result.catch(() => {});
    return result;
  }

  async #urlOf(name: string, from: string, importers: string[]): Promise<string> {
    if (/^(data|blob):/.test(name)) return name;
    const path = RELATIVE.test(name) ? this.resources.pathOf(name, from) : undefined;
    if (path === undefined) throw new Error(`${from} imports ${name}, which is not a file of the workspace`);
    if (importers.includes(path)) throw new Error(`${path} and ${from} import each other, which is not supported here`);
    const known = this.#urls.get(path);
    if (known) return known;
    const file = await this.resources.file(path);
    if (!file) throw new Error(`There is no file ${path}, which ${from} imports`);
    const isData = /\.(json|css)$/i.test(path);
    const source = isData ? file : await this.#linked(await file.text(), "module", path, [...importers, path]);
    const url = URL.createObjectURL(new Blob([source], { type: isData ? file.type : "text/javascript;charset=utf-8" }));
    this.#urls.set(path, url);
    return url;
  }

  /** What does not parse is left for the browser to refuse. */
  async #linked(given: string, sourceType: ScriptType, path: string, importers: string[]): Promise<string> {
    const source = guarded(given, sourceType);
    if (!/\b(import|export)\b/.test(source)) return source;
    const code = new MagicString(source);
    const names: Literal[] = [];
    const named = ({ source: name }: Node & { source?: Literal | null }) => void (name && names.push(name));
    try {
      simple(parse(source, { ecmaVersion: "latest", sourceType }), {
        ImportDeclaration: named,
        ExportNamedDeclaration: named,
        ExportAllDeclaration: named,
        ImportExpression: ({ start }) =>
          void code.update(start, start + "import".length, `${IMPORTER}(${JSON.stringify(path)})`),
        MemberExpression({ start, end }) {
          if (source.slice(start, end) === "import.meta.url") code.update(start, end, JSON.stringify(addressOf(path)));
        },
      });
    } catch (error) {
      if (error instanceof SyntaxError) return source;
      throw error;
    }
    for (const { start, end, value } of names)
      code.update(start, end, `"${await this.#urlOf(String(value), path, importers)}"`);
    return code.toString();
  }
}
