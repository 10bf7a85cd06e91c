import paths from "node:path";
import { pathToFileURL } from "unenv/node/url";
import { evaluate } from "../../javascript/modules/evaluate.js";
import { link } from "../../javascript/modules/link.js";
import type { Child } from "../../javascript/modules/parts.js";
import {
  defineValues,
  type Exports,
  emptyExports,
  fixedExports,
  graphOf,
  type Module,
} from "../../javascript/modules/record.js";
import { builtins } from "../../node/builtins.js";
import { coded } from "../../node/errors.js";
import { Pending, parts, supervisor } from "../../node/lent.js";
import { process } from "../../node/lifetime.js";
import { putTicksFirst } from "../../node/ticks.js";
import type { Options } from "../options.js";
import { type CommonJsModule, defineModuleClass, type ModuleClass } from "./common-js.js";
import { parseJson, Resolver, readText, TYPESCRIPT } from "./resolve.js";

type Format = "commonjs" | "module" | undefined;

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
/** What a package cannot do without the rewrite. All other code is rewritten too, so that a busy loop's output is sent. */
const NEEDS_REWRITE = /\bawait\b|\bimport\s*\(/;
const DATA_URL = /^data:(?:text|application)\/javascript(?:;charset=[\w-]+)?(;base64)?,(.*)$/s;

/** Loads a process's modules of both kinds. */
export class Loader {
  readonly #resolver: Resolver;
  readonly #Module: ModuleClass;
  /** What was imported, by "node:…", or by its path and any query. */
  readonly #known = new Map<string, Module>();
  /** For each module with an `import()` under way, the modules for whose evaluation it waits. */
  readonly #awaiting = new Map<string, Set<string>>();
  #mainPath: string | undefined;
  /** A file is compiled to learn its kind, and then again to be run. */
  #lastCompiled: { source: string; path: string; body: ReturnType<Child["compileCommonJs"]> } | undefined;

  constructor(
    private readonly child: Child,
    conditions: string[],
  ) {
    this.#resolver = new Resolver(conditions, () => Object.keys(this.#Module._extensions));
    this.#Module = defineModuleClass({
      resolver: () => this.#resolver,
      run: (module, source, filename) => this.#run(module, source, filename),
      runMain: () => void this.runMain(),
    });
    // Code that is made from text has no file of its own.
    child.onImport((specifier) => this.import(String(specifier), this.#mainPath ?? `${process.cwd()}/[eval]`));
  }

  requireFrom(filename: string) {
    return this.#Module.createRequire(filename);
  }

  /** Runs the file that `process.argv` names. */
  async runMain(): Promise<void> {
    const path = this.#Module._resolveFilename(process.argv[1] as string, null, true);
    this.#mainPath = path;
    if (this.#isModule(path)) await this.import(pathToFileURL(path).href, path);
    else {
      putTicksFirst();
      this.#Module._load(path, null, true);
    }
  }

  /** Throws if the file does not parse. */
  check(given: string): void {
    const path = this.#Module._resolveFilename(given, null);
    if (this.#isModule(path)) this.child.compileModule(this.#sourceOf(path), path, {});
    else this.#compile(this.#sourceOf(path), path);
  }

  /** Runs what `-e` or standard input gives. `print` is given its value. */
  async runText(text: string, name: string, options: Options, print?: (value: unknown) => void): Promise<void> {
    const { inputType = "", onlyChecks } = options;
    const path = `${process.cwd()}/${name}`;
    const source = inputType.endsWith("typescript") ? this.#withoutTypes(text, name) : text;
    if (
      inputType.startsWith("module") ||
      !this.child.compileCommonJs(source, name, { importer: {}, parameters: PARAMETERS, isStated: inputType !== "" })
    ) {
      if (print) throw coded("ERR_EVAL_ESM_CANNOT_PRINT", "--print cannot be used with ESM input");
      const module = this.#fromSource(source, path, path);
      if (!onlyChecks) await this.#evaluate(this.#link(module), path);
    } else if (!onlyChecks) {
      const module = this.#Module.standingAt(path);
      const require = this.#Module.requireOf(module);
      Object.assign(globalThis, { module, require, exports: module.exports, __filename: name, __dirname: "." });
      putTicksFirst();
      const value = this.child.evaluateText(source);
      print?.(value);
    }
  }

  async import(specifier: string, from: string): Promise<Exports> {
    // The importer's own code goes on first.
    await undefined;
    const { owner } = supervisor;
    for (;;) {
      let module: Module;
      try {
        module = this.#link(this.#create(this.#resolve(specifier, from)));
      } catch (thrown) {
        if (!(thrown instanceof Pending)) throw thrown;
        supervisor.resume(owner, await thrown.fetch());
        continue;
      }
      await this.#evaluate(module, from);
      return module.exports;
    }
  }

  /** A module that waits at its top level holds up only those that import it. */
  async #evaluate(root: Module, from: string): Promise<void> {
    const { owner } = supervisor;
    const waits = new Map<Module, Promise<unknown>>();
    const awaited = this.#awaiting.get(from) ?? new Set<string>();
    this.#awaiting.set(from, awaited.add(root.specifier));
    try {
      for (const module of graphOf(root)) {
        const script = module.file?.script;
        if (script?.evaluation && this.#waitsFor(module.specifier, from, new Set())) continue;
        const before = script?.dependencies.flatMap((it) => waits.get(it) ?? []) ?? [];
        const wait =
          before.length > 0 ? Promise.all(before).then(() => evaluate(module, owner)) : evaluate(module, owner);
        if (wait) waits.set(module, wait);
      }
      await Promise.all(waits.values());
    } finally {
      awaited.delete(root.specifier);
    }
  }

  /** Whether waiting for one module could mean waiting for the other, which would never end. */
  #waitsFor(key: string, other: string, seen: Set<string>): boolean {
    if (key === other || seen.has(key)) return key === other;
    return [...(this.#awaiting.get(key) ?? [])].some((it) => this.#waitsFor(it, other, seen.add(key)));
  }

  /** Gives the key of the module that is meant. */
  #resolve(specifier: string, from: string): string {
    if (DATA_URL.test(specifier)) return specifier;
    if (/^(?!file:|node:)[a-z]+:/i.test(specifier)) {
      throw coded(
        "ERR_UNSUPPORTED_ESM_URL_SCHEME",
        `Only file, data and node URLs can be imported, and not ${specifier}`,
      );
    }
    const path = this.#resolver.resolve(specifier, from, "import");
    const isFile = /^[./]|^file:/.test(specifier);
    if (path) return isFile ? path + (/[?#].*/s.exec(specifier)?.[0].replace(/^/, "\0") ?? "") : path;
    const what = isFile
      ? `module '${paths.resolve(paths.dirname(from), specifier.replace(/^file:\/\//, ""))}'`
      : `package '${specifier}'`;
    throw coded("ERR_MODULE_NOT_FOUND", `Cannot find ${what} imported from ${from}`);
  }

  #create(key: string): Module {
    const known = this.#known.get(key);
    if (known) return known;
    const module = this.#compileFile(key, key.replace(/\0.*/s, ""));
    this.#known.set(key, module);
    return module;
  }

  #compileFile(key: string, path: string): Module {
    const [, isBase64, data] = DATA_URL.exec(key) ?? [];
    if (data !== undefined) {
      const source = isBase64 ? new TextDecoder().decode(Uint8Array.fromBase64(data)) : decodeURIComponent(data);
      return this.#fromSource(source, key, `${process.cwd()}/[data]`);
    }
    if (key.startsWith("node:")) {
      return { specifier: key, exports: defineValues(emptyExports(), builtins.get(key.slice("node:".length)), true) };
    }
    if (path.endsWith(".json")) return { specifier: key, exports: fixedExports({ default: parseJson(path) }) };
    if (this.#isModule(path)) return this.#fromSource(this.#sourceOf(path), key, path);

    const exports = emptyExports();
    let result: { value: unknown } | undefined;
    const run = () => {
      result ??= { value: this.#Module._load(path, null) };
      if (!Object.isFrozen(exports)) defineValues(exports, result.value, true);
      return result.value;
    };
    const commonJs = { dependencies: new Set<Module>(), isBroken: false, run };
    return { specifier: key, exports, file: { path, checksum: 0, requires: [], commonJs } };
  }

  #fromSource(source: string, key: string, path: string): Module {
    const script = this.child.compileModule(source, path, this.#importerFor(path, key));
    const file = { path, checksum: 0, requires: [], isTypeScript: TYPESCRIPT.test(path), script };
    return { specifier: key, exports: emptyExports(), file };
  }

  #importerFor(path: string, key = path): object {
    const resolve = (specifier: string) => {
      const found = /^\.{0,2}\//.test(specifier) ? undefined : this.#resolve(specifier, path);
      return found?.startsWith("/") ? pathToFileURL(found).href : (found ?? new URL(specifier, meta.url).href);
    };
    const meta = {
      dirname: paths.dirname(path),
      filename: path,
      main: path === this.#mainPath,
      resolve,
      url: pathToFileURL(path).href + (key.split("\0")[1] ?? ""),
    };
    const load = (specifier: unknown) => this.import(String(specifier), path);
    return { import: Object.assign(load, { meta }) };
  }

  /** Compiles all that the module imports, and joins them. After a failure, the next try starts afresh. */
  #link(root: Module): Module {
    const fresh = new Set<Module>();
    const gather = (module: Module) => {
      const { script, path = "" } = module.file ?? {};
      if (!script || Object.isFrozen(module.exports) || fresh.has(module)) return;
      fresh.add(module);
      script.dependencies = script.requests.map(({ specifier }) => this.#create(this.#resolve(specifier, path)));
      script.dependencies.forEach(gather);
    };
    try {
      gather(root);
      for (const module of fresh) if (module.file?.script) link(module, module.file.script);
      return root;
    } catch (error) {
      for (const { specifier } of fresh) this.#known.delete(specifier);
      throw error;
    }
  }

  #formatOf(path: string): Format {
    if (/\.[cm][jt]s$/.test(path)) return /m.s$/.test(path) ? "module" : "commonjs";
    const type = this.#resolver.scopeOf(paths.dirname(path))?.manifest.type;
    // A compiler turns a TypeScript file's `import` into `require` in a package of that type.
    return type === "module" || (type === "commonjs" && !TYPESCRIPT.test(path)) ? type : undefined;
  }

  /** As in Node, a file of no stated type is an ES module if it has syntax that only those may have. */
  #isModule(path: string): boolean {
    const format = this.#formatOf(path);
    if (format || path.endsWith(".json") || this.#Module._cache[path]) return format === "module";
    const source = this.#sourceOf(path);
    return /\b(import|export|await)\b/.test(source) && !this.#compile(source, path);
  }

  #sourceOf(path: string): string {
    return TYPESCRIPT.test(path) ? this.#withoutTypes(readText(path), path) : readText(path);
  }

  #withoutTypes(text: string, label: string): string {
    return this.child.parsing(text, label, () => parts.need("typescript").stripTypes(text, "module"));
  }

  /** Gives undefined for an ES module. */
  #compile(source: string, path: string) {
    const last = this.#lastCompiled;
    if (last?.path === path && last.source === source) return last.body;
    const isPlain = path.includes("/node_modules/") && !NEEDS_REWRITE.test(source);
    const isStated = this.#formatOf(path) === "commonjs";
    const body = this.child.compileCommonJs(source, path, {
      importer: this.#importerFor(path),
      parameters: PARAMETERS,
      isStated,
      isPlain,
    });
    this.#lastCompiled = { source, path, body };
    return body;
  }

  #run(module: CommonJsModule, text: string, path: string): unknown {
    if (TYPESCRIPT.test(path) && !parts.loaded.typescript) {
      throw coded("ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING", `Cannot require ${path}, which has types: import it`);
    }
    const source = TYPESCRIPT.test(path) ? this.#withoutTypes(text, path) : text;
    const body = this.#formatOf(path) === "module" ? undefined : this.#compile(source, path);
    if (body) {
      const require = this.#Module.requireOf(module as never);
      return body.call(module.exports, module.exports, require, module, path, paths.dirname(path));
    }
    const imported = this.#known.get(path) ?? this.#fromSource(source, path, path);
    this.#known.set(path, imported);
    const graph = graphOf(this.#link(imported));
    if (graph.some(({ file }) => file?.script?.isAsync)) {
      throw coded(
        "ERR_REQUIRE_ASYNC_MODULE",
        `require() cannot load ${path}, which uses top-level await. Use import()`,
      );
    }
    for (const each of graph) evaluate(each, supervisor.owner);
    const { exports } = imported;
    // Compiled code takes `default` from an object with this mark.
    const isMarked = "default" in exports && !("__esModule" in exports);
    module.exports = exports["module.exports"] ?? (isMarked ? markedAsModule(exports) : exports);
  }
}

function markedAsModule(exports: Exports): Exports {
  const marked = Object.defineProperties(emptyExports(), Object.getOwnPropertyDescriptors(exports));
  return Object.freeze(Object.defineProperty(marked, "__esModule", { value: true, enumerable: true }));
}
