import { files as pyodideFiles } from "virtual:pyodide-core";
import javascriptBuild from "virtual:worker/javascript/build";
import pythonBuild from "virtual:worker/python/build";
import wasmUrl from "pyodide/pyodide.asm.wasm?url";
import stdlibUrl from "pyodide/python_stdlib.zip?url";
import type { Language } from "./protocol/api.js";
import { languages as facts, type LanguageFacts } from "./protocol/languages.js";
import type { PartName } from "./protocol/npm.js";

export interface LanguageSpec extends LanguageFacts {
  /** The hash of its worker, to which images belong. */
  build: string;
  loadWorker(): Promise<{ default: string }>;
  /** Runtime files, with where they lie when `assetsUrl` is not given. A start from an image can do without a late one. */
  core: { name: string; url: string; sha256: string; size: number; isLate?: boolean }[];
  /** Its state is a heap: it starts from a shared image, and a checkpoint holds everything, paused generators too. */
  heapImages: boolean;
  packages: "wheels" | "npm";
}

/** The scripts that a JavaScript worker asks for when guest code first needs them. */
export const workerParts: Record<PartName, LanguageSpec["loadWorker"]> = {
  typescript: () => import("virtual:worker/typescript"),
  node: () => import("virtual:worker/node"),
  "javascript-system": () => import("virtual:worker/javascript-system"),
  "node-process": () => import("virtual:worker/node-process"),
  brotli: () => import("virtual:worker/brotli"),
};

const javascript: LanguageSpec = {
  ...facts.javascript,
  build: javascriptBuild,
  loadWorker: () => import("virtual:worker/javascript"),
  core: [],
  heapImages: false,
  packages: "npm",
};

/** What runs each language. */
export const languages: Record<Language, LanguageSpec> = {
  python: {
    ...facts.python,
    build: pythonBuild,
    loadWorker: () => import("virtual:worker/python"),
    core: [
      { name: "pyodide.asm.wasm", url: wasmUrl, ...pyodideFiles["pyodide.asm.wasm"] },
      { name: "python_stdlib.zip", url: stdlibUrl, isLate: true, ...pyodideFiles["python_stdlib.zip"] },
    ],
    heapImages: true,
    packages: "wheels",
  },
  javascript,
  typescript: {
    ...javascript,
    ...facts.typescript,
    // The worker asks for the part at its first cell, by when it is here.
    loadWorker: async () => (await Promise.all([javascript.loadWorker(), workerParts.typescript()]))[0],
  },
};

/** The language of a context that names none, and the one that `preload` and `prefetch` are about. */
export const DEFAULT_LANGUAGE: Language = "python";
