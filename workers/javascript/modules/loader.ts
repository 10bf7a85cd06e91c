import { SandboxError } from "../../../src/protocol/errors.js";
import { belowMount, guestPath } from "../../../src/protocol/mount.js";
import { parentOf, relativePath } from "../../../src/protocol/paths.js";
import { textChecksum } from "../checksum.js";
import { rewriteModule } from "../rewrite/module.js";
import { parsing, type Scripts, startOf } from "../scripts.js";
import type { Owner, Supervisor } from "../supervisor.js";
import { link } from "./link.js";
import { type Exports, emptyExports, fixedExports, type Getters, graphOf, type Module, type Script } from "./record.js";
import { importRemote } from "./remote.js";

export interface LoaderNeeds {
  scripts: Scripts;
  supervisor: Supervisor;
  sandtab: Module;
  /** Where a cell's relative imports start. */
  folder(): string;
  read(path: string): Blob | undefined;
}

type Publish = (getters: [string, () => unknown][], anonymousDefault?: object) => void;
type Body = (imports: object, importer: object, publish: Publish) => AsyncGenerator;

/** Imports "sandtab", URLs and workspace files. A file runs once, until it or something that it imports is edited. */
export class ModuleLoader {
  /** The modules that cells have imported. A checkpoint saves their exports by name. */
  readonly imported = new Set<Module>();
  readonly #known = new Map<string, Module>();
  /** The import that is being read and linked. Others wait for it, so that two imports of one file share a module. */
  #loading: { owner: Owner; done: Promise<unknown> } | undefined;
  /** For each module with an `import()` under way, the modules whose evaluation it is waiting for. */
  readonly #awaiting = new Map<Module, Set<Module>>();

  constructor(readonly needs: LoaderNeeds) {}

  /** What `import()` and `import.meta` become, in a workspace module or else in a cell. */
  importerFor(referrer?: Module) {
    const path = referrer?.file?.path ?? "";
    const load = async (specifier: unknown, options?: ImportCallOptions): Promise<Exports> =>
      (await this.load(String(specifier), referrer, options)).exports;
    return { import: Object.assign(load, { meta: { url: `workspace:/${path}` } }) };
  }

  async load(specifier: string, referrer?: Module, options?: ImportCallOptions): Promise<Module> {
    const { supervisor } = this.needs;
    const { owner } = supervisor;
    while (this.#loading && !this.#loading.owner.stop) await this.#loading.done;
    const linking = this.#link(this.#resolve(specifier, referrer), options);
    const release = () => {
      if (this.#loading?.done === done) this.#loading = undefined;
    };
    const done: Promise<void> = linking.then(release, release);
    this.#loading = { owner, done };
    const module = await linking;

    for (const each of graphOf(module)) {
      const script = each.file?.script;
      if (!script || (referrer && script.evaluation && this.#waitsFor(each, referrer))) continue;
      supervisor.resume(owner, undefined);
      script.evaluation ??= evaluate(script, owner);
      if (referrer) this.#awaiting.set(referrer, (this.#awaiting.get(referrer) ?? new Set<Module>()).add(each));
      await script.evaluation.finally(() => referrer && this.#awaiting.get(referrer)?.delete(each));
    }
    if (!referrer) this.imported.add(module);
    return supervisor.resume(owner, module);
  }

  /** Loads what a `Module` names as its `specifier`, whichever folder cells now start in. */
  loadAgain(specifier: string): Promise<Module> {
    const isFile = specifier.startsWith("./");
    return this.load(isFile ? `./${relativePath(this.needs.folder(), specifier.slice("./".length))}` : specifier);
  }

  #resolve(specifier: string, referrer?: Module): string {
    return resolve(specifier, referrer?.file ? parentOf(referrer.file.path) : this.needs.folder());
  }

  /** Whether waiting for `module` could mean waiting for `referrer`, which would never end. */
  #waitsFor(module: Module, referrer: Module): boolean {
    return module === referrer || [...(this.#awaiting.get(module) ?? [])].some((it) => this.#waitsFor(it, referrer));
  }

  async #link(specifier: string, options?: ImportCallOptions): Promise<Module> {
    const fresh = new Map<string, Module>();
    const module = await this.#fetch(specifier, fresh, options);
    for (const each of fresh.values()) if (each.file?.script) link(each, each.file.script);
    for (const [key, each] of fresh) this.#known.set(key, each);
    return module;
  }

  async #fetch(specifier: string, fresh: Map<string, Module>, options?: ImportCallOptions): Promise<Module> {
    if (specifier === "sandtab") return this.needs.sandtab;
    const cached = this.#known.get(specifier);
    const known = fresh.get(specifier) ?? (cached && graphOf(cached).every((it) => this.#isCurrent(it)) && cached);
    if (known) return known;

    const isFile = specifier.startsWith("./");
    const module: Module = isFile
      ? await this.#compile(specifier)
      : { specifier, exports: await importRemote(specifier, options) };
    fresh.set(specifier, module);
    const script = module.file?.script;
    for (const request of script?.requests ?? []) {
      script?.dependencies.push(await this.#fetch(this.#resolve(request.specifier, module), fresh, request.options));
    }
    return module;
  }

  #isCurrent({ file }: Module): boolean {
    return !file || (this.needs.read(file.path) === file.data && !file.script?.isBroken());
  }

  async #compile(specifier: string): Promise<Module> {
    const path = specifier.slice("./".length);
    const data = this.needs.read(path);
    if (!data) {
      const hint = this.needs.read(`${path}.js`) ? `: did you mean "${specifier}.js"?` : " in the workspace";
      throw new SandboxError("FILE_NOT_FOUND", `Cannot find the module ${JSON.stringify(path)}${hint}`);
    }
    const source = await data.text();
    const file: Module["file"] = { path, data, checksum: textChecksum(source) };
    if (path.endsWith(".json")) return { specifier, file, exports: fixedExports({ default: parseJson(source, path) }) };

    const module = { specifier, file, exports: emptyExports() };
    const { code, ...facts } = parsing(source, path, () => rewriteModule(source));
    const start = this.needs.scripts.evaluate(code, startOf(path), true) as Body;
    const imports = {};
    let getters: Getters = new Map();
    const body = start(imports, this.importerFor(module), (own, anonymousDefault) => {
      getters = new Map(own);
      if (anonymousDefault) Object.defineProperty(anonymousDefault, "name", { value: "default" });
    });
    await body.next();
    file.script = { ...facts, dependencies: [], getters, imports, body, isBroken: () => false };
    return module;
  }
}

async function evaluate(script: Script, owner: Owner): Promise<void> {
  script.isBroken = () => owner.stop !== undefined;
  try {
    await script.body.next();
    script.isBroken = () => false;
  } catch (error) {
    script.isBroken = () => true;
    throw error;
  }
}

/** Gives the specifier that would import the same module from the top of the workspace. */
function resolve(specifier: string, folder: string): string {
  if (specifier === "sandtab") return specifier;
  if (/^\.\.?\//.test(specifier) || belowMount(specifier)) return `./${guestPath(specifier, folder)}`;
  if (/^(https?|data|blob):/i.test(specifier)) return new URL(specifier).href;
  throw new TypeError(
    `Cannot import ${JSON.stringify(specifier)}: there are no npm or Node modules here. Import "sandtab", ` +
      'a workspace file by a path that starts with "./", or a URL whose origin is in `network`',
  );
}

function parseJson(source: string, path: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new SyntaxError(`${path}: ${(error as Error).message}`);
  }
}
