import { defineConfig } from "vite";
import { sandtab } from "./scripts/vite/index.js";

export default defineConfig({
  base: "./",
  plugins: [sandtab()],
  build: { outDir: "dist/site", target: "es2023", rolldownOptions: { input: ["index.html"] } },
});
