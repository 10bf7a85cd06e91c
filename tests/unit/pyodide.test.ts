import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { trimExports } from "../../workers/python/pyodide/exports-patch.js";
import { PYODIDE_VERSION, patchPyodide } from "../../workers/python/pyodide/patches.js";
import { checkWasmPatch } from "../../workers/python/pyodide/wasm-patch.js";

const read = (path) => readFileSync(path, "utf8");
const script = read("node_modules/pyodide/pyodide.asm.mjs");

test("Pyodide is the release that workers/python/pyodide was read against", () => {
  // To upgrade, check that folder and guest/_sandtab/event_loop.py against the new source, then change the constant.
  expect(JSON.parse(read("node_modules/pyodide/package.json")).version).toBe(PYODIDE_VERSION);
  expect(JSON.parse(read("package.json")).devDependencies.pyodide).toBe(PYODIDE_VERSION);
});

test("the patched script is one function, fit for a classic worker", () => {
  expect(new Function(`"use strict"; return (${patchPyodide(script)});`)()).toBeTypeOf("function");
});

test("an extension's JavaScript can still name an export that lost its variable", () => {
  const assign = (name) => `_${name}=Module["_${name}"]=wasmExports["${name}"]`;
  const glue = `var _used,_spare;function assignWasmExports(wasmExports){${assign("used")};${assign("spare")}}`;
  const trimmed = trimExports(`${glue}assignWasmExports(wasmExports);return [_used(),eval(withExports(code))()]`);
  expect(trimmed).not.toContain("_spare");
  const run = new Function("Module", "wasmExports", "code", `"use strict";${trimmed}`);
  expect(run({}, { used: () => 1, spare: () => 2 }, "() => _spare()")).toEqual([1, 2]);
});

test("a patch that no longer applies fails the build", () => {
  expect(() => patchPyodide(script.replace("var getMemory=", "var getSpace="))).toThrow(/matches 0 places/);
  expect(() => checkWasmPatch(readFileSync("node_modules/pyodide/pyodide.asm.wasm").subarray(1))).toThrow(/no longer/);
});

test("nothing outside that folder holds Pyodide's module", () => {
  const outside = readdirSync("workers/python", { recursive: true }).filter(
    (path) => /\.(ts|py)$/.test(path) && !path.startsWith("pyodide"),
  );
  const users = outside.filter((path) => /PyodideModule|pyodide_js|\b_api\b/.test(read(`workers/python/${path}`)));
  expect(users).toEqual([]);
});
