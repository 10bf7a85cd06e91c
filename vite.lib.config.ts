import { defineConfig } from "vite";
import { sandtab } from "./scripts/vite/index.js";

const entries = Object.fromEntries(
  ["agents", "element", "mcp", "notebook", "render"].map((name) => [name, `src/${name}/index.ts`]),
);

// Not Vite's library mode, which leaves ES modules unminified: pages load these files as they are.
export default defineConfig({
  base: "./",
  publicDir: false,
  plugins: [sandtab()],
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
        entryFileNames: "[name].js",
        chunkFileNames: "chunks/[name]-[hash].js",
        assetFileNames: ({ names: [name = ""] }) =>
          /^(pyodide|python)/.test(name) ? "pyodide/[name][extname]" : "assets/[name]-[hash][extname]",
      },
    },
  },
});
