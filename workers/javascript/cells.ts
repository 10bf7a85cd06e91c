import { inspect } from "node-inspect-extracted";
import type { MimeBundle } from "../../src/protocol/outputs.js";
import { bundleOf } from "./display.js";
import { inherits } from "./inspect.js";
import type { ModuleLoader } from "./modules/loader.js";
import { type Module, missingExport } from "./modules/record.js";
import type { Binding, Namespace } from "./namespace.js";
import type { ImportRequest } from "./rewrite/imports.js";

/** Loads what a cell imports, and declares the names only if all of it is there. */
export async function importAll(requests: ImportRequest[], loader: ModuleLoader, namespace: Namespace): Promise<void> {
  const declared: Binding[] = [];
  for (const { specifier, bindings, options } of requests) {
    const module = await loader.load(specifier, undefined, options);
    for (const { local, name } of bindings) declared.push(importBinding(module, local, name));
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

/** How a cell's value is shown. A promise's state can only be learnt by listening to it. */
export async function resultOf(value: unknown): Promise<MimeBundle | undefined> {
  if (value === undefined) return;
  if (!inherits(value, Promise.prototype)) return bundleOf(value);
  let state: string | undefined;
  let shown = false;
  Promise.prototype.then.call(
    value,
    (fulfilled) => {
      if (!shown) state = inspect(fulfilled, { depth: 1 });
    },
    (reason) => {
      // Listening has marked it as handled, so pass on a failure that comes too late to be shown.
      if (shown) throw reason;
      state = `<rejected> ${inspect(reason, { depth: 1 })}`;
    },
  );
  await undefined;
  shown = true;
  state ??= "<pending>";
  const text = state.includes("\n") ? `Promise {\n  ${state.replaceAll("\n", "\n  ")}\n}` : `Promise { ${state} }`;
  return { data: { "text/plain": text }, metadata: {} };
}
