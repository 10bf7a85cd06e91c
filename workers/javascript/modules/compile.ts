import { parse } from "acorn";
import { textChecksum } from "../checksum.js";
import { redirectDynamicCode } from "../rewrite/calls.js";
import { Draft, PARSING } from "../rewrite/draft.js";
import { mark, PREFIX } from "../rewrite/marks.js";
import { rewriteModule } from "../rewrite/module.js";
import { addStopChecks, DECLARE_OWNER } from "../rewrite/stop-checks.js";
import { parsing, type Scripts, startOf } from "../scripts.js";
import { findNodeUse, mayNeedBrotli } from "./node-use.js";
import type { Parts } from "./parts.js";
import {
  type CommonJsBody,
  type CommonJsSetting,
  defineValues,
  emptyExports,
  type File,
  fixedExports,
  type Getters,
  type Module,
  type Requirer,
  type Script,
} from "./record.js";

type Publish = (getters: [string, () => unknown][], anonymousDefault?: object) => void;
type Body = (imports: object, importer: object, publish: Publish) => Generator | AsyncGenerator;
type FileModule = Module & { file: File };

interface Loader extends Requirer {
  needs: { scripts: Scripts; parts: Parts };
  importerFor(referrer: Module): object;
}

const IMPORTER = `${PREFIX}importer`;
const TYPESCRIPT = /\.[cm]?ts$/;

/** Makes a module of a file: a workspace's, whose contents are `data`, or else a package's. It may throw `Pending`. */
export function compile(loader: Loader, specifier: string, data?: Blob): Module {
  const { parts } = loader.needs;
  const path = specifier.replace(/^\.?\//, "");
  const packaged = data ? undefined : parts.need("node").packageFile(specifier);
  const text = packaged?.source ?? new FileReaderSync().readAsText(data as Blob);
  const file: File = { path, data, checksum: data ? textChecksum(text) : 0, requires: [] };
  if (path.endsWith(".json")) return { specifier, file, exports: fixedExports({ default: parseJson(text, path) }) };

  file.isTypeScript = TYPESCRIPT.test(path);
  const source = file.isTypeScript
    ? parsing(text, path, () => parts.need("typescript").stripTypes(text, "module"))
    : text;
  if (mayNeedBrotli(source, !data)) parts.need("brotli");
  const module = { specifier, file, exports: emptyExports() };
  let mayBeCommonJs = packaged?.isModule === false || /\.c[jt]s$/.test(path);
  if (data) {
    const { names, requires } = findNodeUse(source);
    if (names.size > 0) parts.need("node");
    file.requires = requires;
    mayBeCommonJs ||= !/\.m[jt]s$/.test(path) && ["require", "module", "exports"].some((name) => names.has(name));
  }
  const scope = packaged ? parts.need("node").packageScope : {};
  const draft = mayBeCommonJs && parsing(source, path, () => parseCommonJs(source));
  if (draft) addCommonJs(module, draft, scope, loader);
  else file.script = compileModule(loader.needs.scripts, source, path, loader.importerFor(module), scope);
  return module;
}

/** As in Node, a file with syntax that only an ES module may have is one. */
function parseCommonJs(source: string, isStated = false): Draft | undefined {
  try {
    return new Draft(source, parse(source, { ...PARSING, allowReturnOutsideFunction: true }));
  } catch (error) {
    if (isStated || !/\b(import|export|await)\b/.test(source)) throw error;
  }
}

/** Evaluates an expression that sees the names of `scope`. */
function evaluateIn(scripts: Scripts, scope: object, code: string, label: string): unknown {
  const wrapped = `${mark(`(${Object.keys(scope)})=>`)}${code}`;
  const make = scripts.evaluate(wrapped, startOf(label), true) as (...values: unknown[]) => unknown;
  return make(...Object.values(scope));
}

/** An ES module, ready to be linked. `importer` has what its `import()` and `import.meta` become. */
export function compileModule(scripts: Scripts, source: string, label: string, importer: object, scope = {}): Script {
  const { code, ...facts } = parsing(source, label, () => rewriteModule(source));
  const imports = {};
  let getters: Getters = new Map();
  const start = evaluateIn(scripts, scope, code, label) as Body;
  const body = start(imports, importer, (own, anonymousDefault) => {
    getters = new Map(own);
    if (anonymousDefault) Object.defineProperty(anonymousDefault, "name", { value: "default" });
  });
  void body.next();
  return { ...facts, dependencies: [], getters, imports, body, isBroken: () => false };
}

/** A process's CommonJS file as a function. It gives undefined for an ES module. */
export function compileCommonJs(
  scripts: Scripts,
  source: string,
  label: string,
  { importer, parameters, isStated, isPlain }: CommonJsSetting,
): CommonJsBody | undefined {
  if (isPlain) {
    try {
      return evaluateIn(
        scripts,
        {},
        `${mark(`function(${parameters}){`)}${source.replace(/^#!/, "//")}\n}`,
        label,
      ) as CommonJsBody;
    } catch {
      // The parser says where, or finds it to be an ES module.
    }
  }
  const draft = parsing(source, label, () => parseCommonJs(source, isStated));
  return draft && commonJsFunction(scripts, draft, label, parameters, { [IMPORTER]: importer });
}

function commonJsFunction(
  scripts: Scripts,
  draft: Draft,
  label: string,
  parameters: string[],
  scope: object,
): CommonJsBody {
  redirectDynamicCode(draft, IMPORTER, draft.tree.namesOf(draft.tree.program));
  addStopChecks(draft);
  // As in Node these are parameters, which a `var` of the same name does not clear.
  const head = `function(${parameters}){${draft.tree.strict ? '"use strict";' : ""}${DECLARE_OWNER}`;
  return evaluateIn(scripts, scope, `${mark(head)}${draft.finish()}\n}`, label) as CommonJsBody;
}

function addCommonJs(module: FileModule, draft: Draft, scope: object, loader: Loader): void {
  const given = loader.needs.parts.need("node").commonJsScope(module, loader);
  const outer = { ...scope, [IMPORTER]: loader.importerFor(module) };
  const body = commonJsFunction(loader.needs.scripts, draft, module.file.path, Object.keys(given), outer);
  let hasStarted = false;
  const commonJs = {
    dependencies: new Set<Module>(),
    isBroken: false,
    run(): unknown {
      if (hasStarted) return given.module.exports;
      hasStarted = true;
      try {
        Reflect.apply(body, given.module.exports, Object.values(given));
      } catch (error) {
        commonJs.isBroken = true;
        throw error;
      }
      given.module.loaded = true;
      const value = given.module.exports;
      defineValues(module.exports, value, !module.file.data || Object.hasOwn(Object(value), "__esModule"));
      return value;
    },
  };
  module.file.commonJs = commonJs;
}

function parseJson(source: string, path: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new SyntaxError(`${path}: ${(error as Error).message}`);
  }
}
