// The class behind `module` and `require("module")`, with the members that tools use and replace.

import paths from "node:path";
import { builtins, isBuiltin } from "../../node/builtins.js";
import { coded, refusal, unavailable, wrongType } from "../../node/errors.js";
import { process } from "../../node/lifetime.js";
import { fileURLToPath } from "../../node/modules/url.js";
import { packageFolders, parseJson, type Resolver, readText } from "./resolve.js";

export interface CommonJsNeeds {
  resolver(): Resolver;
  /** Runs a file's text, of either kind, and leaves its exports in the module. */
  run(module: CommonJsModule, source: string, filename: string): unknown;
  runMain(): void;
}

export interface CommonJsModule {
  exports: unknown;
}

export type ModuleClass = ReturnType<typeof defineModuleClass>;

export function defineModuleClass(needs: CommonJsNeeds) {
  const compileFile = (module: Module, filename: string) => void module._compile(readText(filename), filename);
  let main: Module | undefined;

  class Module {
    static Module = Module;
    static _cache: Record<string, Module | undefined> = Object.create(null);
    static _extensions: Record<string, (module: Module, filename: string) => void> = {
      ".js": compileFile,
      ".json"(module, filename) {
        module.exports = parseJson(filename);
      },
      ".node"(_, filename) {
        throw refusal(filename, "no browser can load a native addon. Look for a package in JavaScript or WebAssembly");
      },
      ".ts": compileFile,
    };
    static _nodeModulePaths = (folder: string) => packageFolders(paths.resolve(process.cwd(), folder));
    static builtinModules = [...[...builtins.keys()].filter(isBuiltin), "module"];
    static globalPaths = [];
    static isBuiltin = isBuiltin;
    static runMain = () => needs.runMain();
    static findSourceMap() {}
    static syncBuiltinESMExports() {}

    path: string;
    exports: unknown = {};
    filename: string | null = null;
    loaded = false;
    children: Module[] = [];
    paths: string[] = [];
    declare parent: Module | null;

    constructor(
      public id = "",
      parent: Module | null = null,
    ) {
      this.path = paths.dirname(id);
      Object.defineProperty(this, "parent", { value: parent, writable: true });
      parent?.children?.push(this);
    }

    static createRequire(from: string | URL) {
      const filename = String(from).startsWith("file:") ? fileURLToPath(from) : String(from);
      if (!paths.isAbsolute(filename)) throw wrongType("filename", "a file URL or an absolute path", from);
      return Module.requireOf(Module.standingAt(filename.replace(/\/$/, "/noop.js")));
    }

    static _resolveFilename(
      request: string,
      parent: Module | null,
      _isMain?: boolean,
      options?: { paths?: string[] },
    ): string {
      const from = parent?.filename ?? `${process.cwd()}/noop.js`;
      const starts = options?.paths?.map((folder) => paths.resolve(process.cwd(), folder, "noop.js")) ?? [from];
      const shared = (process.env.NODE_PATH ?? "")
        .split(":")
        .filter(Boolean)
        .map((it) => paths.resolve(process.cwd(), it));
      for (const start of starts) {
        const own = !options?.paths && parent?.paths?.length ? parent.paths : packageFolders(paths.dirname(start));
        const found = needs.resolver().resolve(request, start, "require", [...own, ...shared]);
        if (found) return found.startsWith("node:") ? request : found;
      }
      const requireStack: string[] = [];
      for (let each = parent; each; each = each.parent) requireStack.push(each.filename ?? each.id);
      const stack = parent ? ["\nRequire stack:", ...requireStack].join("\n- ") : "";
      throw Object.assign(coded("MODULE_NOT_FOUND", `Cannot find module '${request}'${stack}`), { requireStack });
    }

    static _load(request: string, parent: Module | null, isMain = false): unknown {
      const filename = Module._resolveFilename(request, parent, isMain);
      const known = Module._cache[filename];
      if (known) return known.exports;
      if (isBuiltin(filename)) return builtins.get(filename.replace(/^node:/, ""));
      const module = new Module(filename, parent);
      if (isMain) {
        main = Object.assign(module, { id: "." });
        Object.assign(process, { mainModule: main });
      }
      Module._cache[filename] = module;
      try {
        module.load(filename);
      } finally {
        if (!module.loaded) delete Module._cache[filename];
      }
      return module.exports;
    }

    /** A module for code that has no file, or is no CommonJS. */
    static standingAt(filename: string): Module {
      return Object.assign(new Module(filename), { filename, paths: packageFolders(paths.dirname(filename)) });
    }

    static requireOf(module: Module) {
      const resolve = (request: string, options?: { paths?: string[] }) =>
        Module._resolveFilename(request, module, false, options);
      resolve.paths = (request: string) => (isBuiltin(request) ? null : module.paths);
      const require = (id: string) => module.require(id);
      return Object.assign(require, { resolve, main, cache: Module._cache, extensions: Module._extensions });
    }

    load(filename: string): void {
      Object.assign(this, { filename, paths: packageFolders(paths.dirname(filename)) });
      (Module._extensions[paths.extname(filename)] ?? Module._extensions[".js"])?.(this, filename);
      this.loaded = true;
    }

    require(id: string): unknown {
      if (typeof id !== "string") throw wrongType("id", "of type string", id);
      return Module._load(id, this);
    }

    _compile(source: string, filename: string): unknown {
      return needs.run(this, source, filename);
    }
  }
  Object.assign(
    Module,
    unavailable("module", "register registerHooks", "imports take no hooks. `node` runs .ts files itself"),
  );
  builtins.set("module", Module);
  return Module;
}
