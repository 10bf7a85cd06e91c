import { SandboxError } from "../../../src/protocol/errors.js";
import { belowMount, guestPath } from "../../../src/protocol/mount.js";
import { parentOf, relativePath } from "../../../src/protocol/paths.js";
import { findCause } from "../../shared/network.js";
import type { Scripts } from "../scripts.js";
import type { Supervisor } from "../supervisor.js";
import { compile } from "./compile.js";
import { evaluate } from "./evaluate.js";
import { link } from "./link.js";
import type { Parts } from "./parts.js";
import { Pending } from "./pending.js";
import { defineValues, type Exports, emptyExports, graphOf, type Module } from "./record.js";

export interface LoaderNeeds {
  scripts: Scripts;
  supervisor: Supervisor;
  parts: Parts;
  sandtab: Module;
  /** Where a cell's relative imports start. */
  folder(): string;
  read(path: string): Blob | undefined;
}

type Kind = "import" | "require";

const URL_SPECIFIER = /^(https?|data|blob):/i;
/** What may follow a path that names no file. TypeScript also spells an import of "a.ts" as "a.js". */
const ENDINGS = [".js", ".ts", ".json", "/index.js", "/index.ts"];

/** Loads modules of every kind. A file runs once, until it or something that it imports is edited. */
export class ModuleLoader {
  /** The modules that cells have imported or required. A checkpoint saves their exports by name. */
  readonly imported = new Set<Module>();
  readonly #known = new Map<string, Module>();
  /** Files that are compiled, and wait for a download before they can be linked. */
  readonly #unlinked = new Map<string, Module>();
  /** For each module with an `import()` under way, the modules whose evaluation it is waiting for. */
  readonly #awaiting = new Map<Module, Set<Module>>();

  constructor(readonly needs: LoaderNeeds) {}

  /** What `import()` and `import.meta` become, in a module or else in a cell. */
  importerFor(referrer?: Module) {
    const { path, data } = referrer?.file ?? {};
    const isPackaged = referrer && !data;
    // A cell stands in the working folder, so that the folder of its `import.meta.url` is that one.
    const ownPath = () => path ?? guestPath("cell", this.needs.folder());
    const meta = {
      get url() {
        // A script compares this with `process.argv[1]` to learn that it is the one being run.
        if (!referrer) return `file://${encodeURI(meta.filename).replace(/[?#]/g, encodeURIComponent)}`;
        return `${isPackaged ? "file" : "workspace"}:/${ownPath()}`;
      },
      get filename() {
        return `${isPackaged ? "" : "/workspace"}/${ownPath()}`;
      },
      get dirname() {
        return parentOf(meta.filename);
      },
      main: !referrer,
    };
    const load = async (specifier: unknown, options?: ImportCallOptions): Promise<Exports> =>
      (await this.load(String(specifier), referrer, options)).exports;
    return { import: Object.assign(load, { meta: referrer ? { ...meta } : meta }) };
  }

  async load(specifier: string, referrer?: Module, options?: ImportCallOptions): Promise<Module> {
    const { supervisor } = this.needs;
    const { owner } = supervisor;
    const module = await this.#linkWhenReady(specifier, referrer, "import", options);
    await this.#fetchRequiresOf(module, new Set());

    for (const each of graphOf(module)) {
      const script = each.file?.script;
      if (referrer && script?.evaluation && this.#waitsFor(each, referrer)) continue;
      supervisor.resume(owner, undefined);
      const evaluation = evaluate(each, owner);
      if (!evaluation) continue;
      if (referrer) this.#awaiting.set(referrer, (this.#awaiting.get(referrer) ?? new Set<Module>()).add(each));
      await evaluation.finally(() => referrer && this.#awaiting.get(referrer)?.delete(each));
    }
    if (!referrer) this.imported.add(module);
    return supervisor.resume(owner, module);
  }

  /** Loads what a `Module` names as its `specifier`, whichever folder cells now start in. */
  loadAgain(specifier: string): Promise<Module> {
    const isFile = specifier.startsWith("./");
    return this.load(isFile ? `./${relativePath(this.needs.folder(), specifier.slice("./".length))}` : specifier);
  }

  /** Gives what Node's `require` would. It throws `Pending` for what `fetchAhead` did not get. */
  require(specifier: string, referrer?: Module): unknown {
    const module = this.#link(this.resolve(specifier, referrer, "require"));
    const { script, commonJs } = module.file ?? {};
    const graph = script ? graphOf(module) : [];
    if (graph.some(({ file }) => file?.script?.isAsync && file.script.evaluation !== true)) {
      throw new Error(`Cannot require ${JSON.stringify(specifier)}, which uses top-level await: import it instead`);
    }
    for (const each of graph) evaluate(each, this.needs.supervisor.owner);
    const isValue = module.specifier.startsWith("node:") || (module.file && !script);
    const value = commonJs ? commonJs.run() : isValue ? module.exports.default : module.exports;
    (referrer ? referrer.file?.commonJs?.dependencies : this.imported)?.add(module);
    return value;
  }

  /** Downloads what these calls of `require` will need. Each call reports its own failure, which code may catch. */
  async fetchAhead(specifiers: string[], referrer?: Module, seen = new Set<Module>()): Promise<void> {
    const { supervisor } = this.needs;
    const { owner } = supervisor;
    for (const specifier of specifiers) {
      const module = await this.#linkWhenReady(specifier, referrer, "require").catch(() => undefined);
      if (supervisor.resume(owner, module)) await this.#fetchRequiresOf(module as Module, seen);
    }
  }

  /** Gives the `specifier` of the module that is meant. It may throw `Pending`. */
  resolve(specifier: string, referrer: Module | undefined, kind: Kind): string {
    const { parts, folder, read } = this.needs;
    if (specifier === "sandtab") return specifier;
    if (URL_SPECIFIER.test(specifier)) return new URL(specifier).href;
    const file = referrer?.file;
    const isRelative = /^\.\.?(\/|$)/.test(specifier) && (!file || file.data);
    if (!isRelative && !belowMount(specifier)) return parts.need("node").resolve(specifier, referrer?.specifier, kind);

    const path = guestPath(specifier, file?.data ? parentOf(file.path) : folder());
    const others = [path.replace(/\.([cm]?)js$/, ".$1ts"), ...ENDINGS.map((it) => (path + it).replace(/^\//, ""))];
    const found = [path, ...others].find(read);
    if (found) return `./${found}`;
    throw new SandboxError("FILE_NOT_FOUND", `Cannot find the module ${JSON.stringify(path)} in the workspace`);
  }

  async #fetchRequiresOf(module: Module, seen: Set<Module>): Promise<void> {
    for (const each of graphOf(module)) {
      if (!each.file?.requires.length || seen.has(each)) continue;
      await this.fetchAhead(each.file.requires, each, seen.add(each));
    }
  }

  /** Whether waiting for `module` could mean waiting for `referrer`, which would never end. */
  #waitsFor(module: Module, referrer: Module): boolean {
    return module === referrer || [...(this.#awaiting.get(module) ?? [])].some((it) => this.#waitsFor(it, referrer));
  }

  async #linkWhenReady(specifier: string, referrer: Module | undefined, kind: Kind, options?: ImportCallOptions) {
    const { supervisor } = this.needs;
    const { owner } = supervisor;
    for (;;) {
      try {
        return this.#link(this.resolve(specifier, referrer, kind), options);
      } catch (thrown) {
        if (!(thrown instanceof Pending)) throw thrown;
        supervisor.resume(owner, await thrown.fetch());
      }
    }
  }

  /** It is synchronous, so two imports of one file share a module however they overlap. */
  #link(specifier: string, options?: ImportCallOptions): Module {
    const fresh = new Map<string, Module>();
    const module = this.#gather(specifier, fresh, new Set(), options);
    for (const key of fresh.keys()) this.#unlinked.delete(key);
    for (const each of fresh.values()) if (each.file?.script) link(each, each.file.script);
    for (const [key, each] of fresh) this.#known.set(key, each);
    return module;
  }

  /** `fresh` gets the modules that are still to be linked, and `current` keeps what `#isCurrent` has found. */
  #gather(specifier: string, fresh: Map<string, Module>, current: Set<Module>, options?: ImportCallOptions): Module {
    if (specifier === "sandtab") return this.needs.sandtab;
    const cached = this.#known.get(specifier);
    const known = fresh.get(specifier) ?? (cached && this.#isCurrent(cached, current) && cached);
    if (known) return known;

    const module = this.#create(specifier, options);
    fresh.set(specifier, module);
    const script = module.file?.script;
    if (script) {
      script.dependencies = script.requests.map((request) =>
        this.#gather(this.resolve(request.specifier, module, "import"), fresh, current, request.options),
      );
    }
    return module;
  }

  #create(specifier: string, options?: ImportCallOptions): Module {
    const { parts, read, supervisor } = this.needs;
    if (specifier.startsWith("node:")) {
      const module = { specifier, exports: defineValues(emptyExports(), parts.need("node").builtin(specifier), true) };
      this.#known.set(specifier, module);
      return module;
    }
    if (URL_SPECIFIER.test(specifier)) {
      throw new Pending(async () => {
        const exports = await importRemote(specifier, options);
        if (!this.#known.has(specifier)) this.#known.set(specifier, { specifier, exports });
      });
    }
    // A package of a thousand files takes long enough to need stopping.
    supervisor.poll(0);
    const data = specifier.startsWith("./") ? read(specifier.slice("./".length)) : undefined;
    const waiting = this.#unlinked.get(specifier);
    const module = waiting && waiting.file?.data === data ? waiting : compile(this, specifier, data);
    this.#unlinked.set(specifier, module);
    return module;
  }

  /** Whether nothing in the module's graph has been edited or has failed. */
  #isCurrent(module: Module, current: Set<Module>): boolean {
    if (current.has(module)) return true;
    const graph = graphOf(module, current);
    const isGood = ({ file }: Module) =>
      !(file?.script?.isBroken() || file?.commonJs?.isBroken) &&
      (!file?.data || this.needs.read(file.path) === file.data);
    if (!graph.every(isGood)) return false;
    for (const each of graph) current.add(each);
    return true;
  }
}

/** Imports by URL, with the browser's own loader. */
async function importRemote(url: string, options?: ImportCallOptions): Promise<Exports> {
  try {
    return await import(url, options);
  } catch (error) {
    const { protocol } = new URL(url);
    const failedToLoad = error instanceof TypeError && /dynamically imported module|module script/.test(error.message);
    if (!failedToLoad || !protocol.startsWith("http")) throw error;
    const isReadable = await fetch(url, { method: "HEAD" }).then(Boolean, () => false);
    const why = isReadable ? "it or one of its imports is missing, is no module, or is refused" : await findCause(url);
    throw new TypeError(`Cannot import ${url}: ${why}`);
  }
}
