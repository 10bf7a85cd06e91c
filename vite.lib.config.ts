import { defineConfig, type Plugin } from "vite";
import { sandtab } from "./scripts/vite/index.js";

const entries = Object.fromEntries(
  ["agents", "element", "mcp", "notebook", "render"].map((name) => [name, `src/${name}/index.ts`]),
);

/** The library preloads nothing, so it can do without the kilobyte in which Vite wraps each `import()`. */
const plainImports: Plugin = {
  name: "sandtab:plain-imports",
  enforce: "pre",
  load: { filter: { id: /^\0vite\/preload-helper/ }, handler: () => "export const __vitePreload = (load) => load();" },
};

/** What a page of cells loads at once. Small files compress badly, and each costs a request. */
const groups = [
  {
    name: "basics",
    test: /preload-helper|src\/(async\/(intent|signals|load-once)|render\/(dom|words)|protocol\/languages)\.ts/,
  },
  { name: "cell", test: /src\/element\/(cell|progress\/element)\.ts/ },
];

// Not Vite's library mode, which leaves ES modules unminified: pages load these files as they are.
export default defineConfig({
  base: "./",
  publicDir: false,
  plugins: [sandtab(), plainImports],
  build: {
    outDir: "dist/lib",
    target: "es2023",
    modulePreload: false,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: { index: "src/index.ts", ...entries, "python-runtime": "src/kernel/python-runtime.ts" },
      preserveEntrySignatures: "strict",
      output: {
        codeSplitting: { groups },
        entryFileNames: "[name].js",
        chunkFileNames: "chunks/[name]-[hash].js",
        assetFileNames: ({ names: [name = ""] }) =>
          /^(pyodide|python)/.test(name) ? "pyodide/[name][extname]" : "assets/[name]-[hash][extname]",
      },
    },
  },
});
