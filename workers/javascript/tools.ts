import type { FunctionInfo } from "../../src/protocol/functions.js";

// Guest code may replace these.
const { parse } = JSON;
const { assign, getOwnPropertyNames } = Object;
const { defineProperty, deleteProperty } = Reflect;

/** The `tools` of the module "sandtab": the functions of the page's handle that started the latest run. */
export const tools = {};

let offered = "[]";

/** Fills `tools` from a run's catalog. */
export function offerTools(catalog = "[]", call: (name: string, args: unknown) => Promise<unknown>): void {
  if (catalog === offered) return;
  offered = catalog;
  for (const name of getOwnPropertyNames(tools)) deleteProperty(tools, name);
  for (const { name, alias, doc, signatures } of parse(catalog) as FunctionInfo[]) {
    const value = assign((args: unknown) => call(name, args), {
      signature: alias + signatures.javascript,
      description: doc,
    });
    defineProperty(value, "name", { value: alias });
    defineProperty(tools, name, { value, configurable: true });
    defineProperty(tools, alias, { value, configurable: true, enumerable: true });
  }
}
