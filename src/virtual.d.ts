// Modules that scripts/vite makes at build time.

declare module "virtual:worker/*" {
  const text: string;
  export default text;
}

declare module "virtual:pyodide-core" {
  export const version: string;
  export const abi: string;
  export const files: Record<"pyodide.asm.wasm" | "python_stdlib.zip", { sha256: string; size: number }>;
}

declare module "virtual:tool-definitions" {
  export const toolDefinitions: typeof import("./tools/definitions.js").toolDefinitions;
  export const actionSchemas: typeof import("./tools/definitions.js").actionSchemas;
}
