import type { MimeBundle } from "../../src/protocol/outputs.js";
import { bundleOf } from "./display.js";
import type { ModuleLoader } from "./modules/loader.js";
import { type Module, missingExport } from "./modules/record.js";
import type { Binding, Namespace } from "./namespace.js";
import { Unfinished } from "./promise-states.js";
import type { ImportRequest } from "./rewrite/imports.js";

/** Loads what a cell imports, and declares the names only if all of it is there. Only a type may be missing. */
export async function importAll(
  requests: ImportRequest[],
  loader: ModuleLoader,
  namespace: Namespace,
  mayBeType: (local: string) => boolean,
): Promise<void> {
  const declared: Binding[] = [];
  for (const { specifier, bindings, options } of requests) {
    const module = await loader.load(specifier, undefined, options);
    for (const { local, name } of bindings) {
      const isType = name !== undefined && !(name in module.exports) && mayBeType(local);
      if (!isType) declared.push(importBinding(module, local, name));
    }
  }
  namespace.bind(declared);
}

/** The reader of a "live" binding, which knows what it reads. */
export type LiveImport = (() => unknown) & { module: Module; exported: string };

export function importBinding(module: Module, local: string, name?: string): Binding {
  const { exports, file } = module;
  if (name === undefined) return { name: local, kind: "const", value: exports };
  if (!(name in exports)) throw missingExport(module, name);
  if (!file?.script?.mutable.has(name)) return { name: local, kind: "const", value: exports[name] };
  const read: LiveImport = Object.assign(() => exports[name], { module, exported: name });
  return { name: local, kind: "live", value: read };
}

let lastResult: unknown;
// The check of an exercise reads the answer's value here. A symbol takes no name from the guest.
Object.defineProperty(globalThis, Symbol.for("sandtab.result"), { get: () => lastResult });

/** How a cell's value is shown. */
export async function resultOf(value: unknown): Promise<MimeBundle | undefined> {
  lastResult = value;
  if (value === undefined) return;
  let bundle!: MimeBundle;
  const shown = new Unfinished(() => {
    bundle = bundleOf(value);
    return String(bundle.data["text/plain"]);
  });
  while (shown.hasGaps) {
    await undefined;
    shown.fill();
    bundle.data["text/plain"] = shown.text;
  }
  return bundle;
}
