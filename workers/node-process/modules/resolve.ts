// Finds the file that a specifier means, by Node's rules, in the folders named node_modules.

import paths from "node:path";
import { exports as exportsOf, imports as importsOf } from "resolve.exports";
import { isBuiltin } from "../../node/builtins.js";
import { coded } from "../../node/errors.js";
import { fileCalls } from "../../node/fs/open-files.js";
import { volumes } from "../../node/lent.js";
import { fileURLToPath } from "../../node/modules/url.js";

export type Kind = "import" | "require";

interface Manifest {
  name: string;
  type?: string;
  main?: string;
  exports?: string;
  imports?: Record<string, string>;
}

type Matcher = (manifest: Manifest, entry: string, options: object) => ReturnType<typeof importsOf>;

export const TYPESCRIPT = /\.[cm]?ts$/;
const RELATIVE = /^(\.\.?(\/|$)|\/)/;
const BARE = /^((?:@[^/]+\/)?[^/]+)(.*)$/s;

const typeAt = (path: string) => volumes.follow(path).entry?.type;
const fileAt = (path: string) => (typeAt(path) === "file" ? volumes.follow(path).absolute : undefined);

export function readText(path: string): string {
  return (fileCalls.readFile(path, "utf8") as string).replace(/^\ufeff/, "");
}

export function parseJson(path: string): unknown {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path}: ${(error as Error).message}`);
  }
}

/** The folders in which a file of this folder looks for packages, the nearest first. */
export function packageFolders(folder: string): string[] {
  const own = paths.basename(folder) === "node_modules" ? [] : [paths.join(folder, "node_modules")];
  return folder === "/" ? own : [...own, ...packageFolders(paths.dirname(folder))];
}

export class Resolver {
  readonly #manifests = new Map<string, Manifest>();

  /** `endings` gives what `require` may add to a name. */
  constructor(
    private readonly conditions: string[],
    private readonly endings: () => string[],
  ) {}

  /** Gives "node:…" or a real path, and undefined if there is no such file. `from` is the file that asks. */
  resolve(specifier: string, from: string, kind: Kind, folders?: string[]): string | undefined {
    if (isBuiltin(specifier)) return `node:${specifier.replace(/^node:/, "")}`;
    if (specifier.startsWith("node:"))
      throw coded("ERR_UNKNOWN_BUILTIN_MODULE", `No such built-in module: ${specifier}`);
    // TypeScript is mostly written for a bundler, which is as lenient as `require`.
    const isExact = kind === "import" && !TYPESCRIPT.test(from);
    const folder = paths.dirname(from);
    if (kind === "import" && (RELATIVE.test(specifier) || specifier.startsWith("file:"))) {
      const base = `file://${from.split("/").map(encodeURIComponent).join("/")}`;
      return this.#find(fileURLToPath(new URL(specifier, base)), isExact, from);
    }
    if (RELATIVE.test(specifier)) {
      return this.#find(paths.resolve(folder, specifier) + (/(^|\/)\.{0,2}$/.test(specifier) ? "/" : ""), false, from);
    }

    const scope = this.scopeOf(folder);
    if (specifier.startsWith("#")) {
      const target = scope && this.#match(importsOf, scope.manifest, specifier, kind);
      if (target) return this.resolve(target, `${scope.folder}/package.json`, kind);
      const message = `Package import specifier "${specifier}" is not defined, imported from ${from}`;
      throw coded("ERR_PACKAGE_IMPORT_NOT_DEFINED", message, TypeError);
    }
    const [, name = "", subpath = ""] = BARE.exec(specifier) ?? [];
    if (scope?.manifest.name === name && scope.manifest.exports) return this.#exported(scope.folder, subpath, kind);
    for (const each of folders ?? packageFolders(folder)) {
      const root = `${each}/${name}`;
      if (this.#manifestIn(root)?.exports) return this.#exported(root, subpath, kind);
      const found = this.#find(root + subpath, isExact && subpath !== "", from);
      if (found) return found;
    }
  }

  /** The nearest package.json. */
  scopeOf(start: string): { folder: string; manifest: Manifest } | undefined {
    for (let folder = start; folder !== "/" && !folder.endsWith("/node_modules"); folder = paths.dirname(folder)) {
      const manifest = this.#manifestIn(folder);
      if (manifest) return { folder, manifest };
    }
  }

  #manifestIn(folder: string): Manifest | undefined {
    const path = `${folder}/package.json`;
    if (!this.#manifests.has(path) && typeAt(path) === "file") this.#manifests.set(path, Object(parseJson(path)));
    return this.#manifests.get(path);
  }

  #find(path: string, isExact: boolean, from: string): string | undefined {
    if (isExact && typeAt(path) === "folder") {
      const message = `Directory import '${path}' is not supported resolving ES modules imported from ${from}`;
      throw coded("ERR_UNSUPPORTED_DIR_IMPORT", message);
    }
    if (isExact) return fileAt(path);
    const folder = path.replace(/\/$/, "");
    const { main } = this.#manifestIn(folder) ?? {};
    const mains = typeof main === "string" ? [paths.join(folder, main), paths.join(folder, main, "index")] : [];
    for (const stem of [...(folder === path ? [path] : []), ...mains, `${folder}/index`]) {
      for (const ending of ["", ...this.endings()]) if (typeAt(stem + ending) === "file") return fileAt(stem + ending);
    }
    // TypeScript spells an import of "a.ts" as "a.js".
    return TYPESCRIPT.test(from) ? fileAt(path.replace(/\.([cm]?)js$/, ".$1ts")) : undefined;
  }

  #exported(root: string, subpath: string, kind: Kind): string | undefined {
    const target = this.#match(exportsOf, this.#manifestIn(root) as Manifest, `.${subpath}`, kind);
    if (target) return fileAt(paths.join(root, target));
    const what = subpath ? `Package subpath '.${subpath}' is not defined by "exports"` : 'No "exports" main defined';
    throw coded("ERR_PACKAGE_PATH_NOT_EXPORTED", `${what} in ${root}/package.json`);
  }

  #match(match: Matcher, manifest: Manifest, entry: string, kind: Kind): string | undefined {
    try {
      const conditions = ["node", "module-sync", kind, ...this.conditions];
      return (match(manifest, entry, { unsafe: true, conditions }) || [])[0];
    } catch {
      // The library throws when nothing matches.
    }
  }
}
