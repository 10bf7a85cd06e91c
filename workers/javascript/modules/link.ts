import { defineExports, type Exports, type Module, missingExport, type Script } from "./record.js";

type Getter = () => unknown;

/** Connects a module's imports, and the exports that it passes on, to where they are declared. */
export function link(module: Module, script: Script): void {
  for (const [index, { use, bindings }] of script.requests.entries()) {
    const from = script.dependencies[index] as Module;
    for (const { local, name } of bindings) {
      const found = name === undefined ? () => from.exports : findExport(from, name);
      const refuse = (): never => {
        throw missingExport(from, name ?? local);
      };
      // Only a type checker could tell a type that TypeScript passes on from a missing value, which fails when read.
      if (!found && !module.file?.isTypeScript) refuse();
      if (!found && use === "import")
        for (const [as, own] of script.locals) if (own === local) script.getters.delete(as);
      const get = found ?? refuse;
      if (use === "import") Object.defineProperty(script.imports, local, { get, set: refuseAssignment });
    }
  }
  const getters = [...exportedNames(module)].flatMap((name) => {
    const get = findExport(module, name);
    return get ? [[name, get] as const] : [];
  });
  defineExports(module.exports, new Map(getters));
}

function refuseAssignment(): never {
  throw new TypeError("Assignment to constant variable.");
}

function readCommonJs(module: Module, name: string): unknown {
  const value = module.file?.commonJs?.run();
  if (name === "default") return value;
  if (!(name in Object(value))) throw missingExport(module, name);
  return (value as Exports)[name];
}

function exportedNames(module: Module, seen = new Set<Module>()): Set<string> {
  const script = module.file?.script;
  // `export *` needs the names now, which a CommonJS file has only once it has run.
  module.file?.commonJs?.run();
  if (!script) return new Set(Object.keys(module.exports));
  const names = new Set(script.getters.keys());
  if (seen.has(module)) return names;
  seen.add(module);
  for (const [index, { use, bindings }] of script.requests.entries()) {
    if (use === "export") for (const { local } of bindings) names.add(local);
    if (use === "export all") {
      for (const name of exportedNames(script.dependencies[index] as Module, seen)) names.add(name);
    }
  }
  return names;
}

function findExport(module: Module, name: string, seen = new Set<string>()): Getter | undefined {
  const script = module.file?.script;
  if (module.file?.commonJs && !Object.isFrozen(module.exports)) return () => readCommonJs(module, name);
  if (!script) return name in module.exports ? () => module.exports[name] : undefined;
  const own = script.getters.get(name);
  const key = `${module.specifier}\0${name}`;
  if (own || seen.has(key)) return own;
  seen.add(key);

  const sources = script.requests.map((request, index) => ({ ...request, from: script.dependencies[index] as Module }));
  for (const { use, bindings, from } of sources) {
    const binding = use === "export" && bindings.find(({ local }) => local === name);
    if (binding) return binding.name === undefined ? () => from.exports : findExport(from, binding.name, seen);
  }
  for (const { use, from } of sources) {
    if (use === "export all") from.file?.commonJs?.run();
    const get = use === "export all" && name !== "default" && findExport(from, name, seen);
    if (get) return get;
  }
}
