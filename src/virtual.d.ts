// Modules that scripts/vite makes at build time.

declare module "virtual:worker/*" {
  const text: string;
  export default text;
}

declare module "virtual:worker-programs" {
  const scripts: Record<string, () => Promise<{ default: string }>>;
  export default scripts;
}

declare module "virtual:pyodide-core" {
  export const version: string;
  export const abi: string;
  export const target: { python: string; abi_version: string; platform: string };
  export const files: Record<"pyodide.asm.wasm" | "python_stdlib.zip", { sha256: string; size: number }>;
}

declare module "virtual:python-image" {
  export const name: string;
  export const url: string;
  export const sha256: string;
  export const size: number;
}

declare module "virtual:font-packages" {
  const fonts: { module: string; fileName: string; sha256: string; url: string }[];
  export default fonts;
}

declare module "virtual:tool-definitions" {
  export const viewImageDefinition: typeof import("./tools/definitions.js").viewImageDefinition;
  export const toolDefinitions: typeof import("./tools/definitions.js").toolDefinitions;
  export const actionSchemas: typeof import("./tools/definitions.js").actionSchemas;
}

declare module "virtual:frame/*" {
  const library: { url: string; integrity: string };
  export default library;
}

declare module "virtual:frame-seal" {
  export const bootstrap: string;
  /** Of `bootstrap`. */
  export const integrity: string;
  export const wrapperUrl: string;
}
