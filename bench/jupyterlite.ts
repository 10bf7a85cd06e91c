import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** The release whose kernel is made for our Pyodide. */
const VERSION = "0.8.8";
const HOME = resolve(`.cache/jupyterlite-${VERSION}`);

/**
 * Builds JupyterLite's console from PyPI, once, and gives the site's folder. It takes Pyodide and its packages from
 * the site itself, and asks no index. `packages` is the folder that scripts/science-packages.ts makes.
 */
export function buildJupyterLite(packages: string): string {
  const site = join(HOME, "site");
  if (existsSync(join(site, "pyodide"))) return site;
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: HOME, stdio: "pipe" });
  mkdirSync(HOME, { recursive: true });
  run("python3", "-m", "venv", "venv");
  const tool = (name: string) => join(HOME, "venv/bin", name);
  run(tool("pip"), "install", `jupyterlite-core==${VERSION}`, `jupyterlite-pyodide-kernel==${VERSION}`);

  const kernel = { pyodideUrl: "/pyodide/pyodide.mjs", disablePyPIFallback: true };
  const settings = { litePluginSettings: { "@jupyterlite/pyodide-kernel-extension:kernel": kernel } };
  writeFileSync(join(HOME, "jupyter-lite.json"), JSON.stringify({ "jupyter-config-data": settings }));
  const comm = readdirSync(join(packages, "index")).find((name) => name.startsWith("comm-"));
  const wheel = resolve(packages, "index", String(comm));
  run(tool("jupyter-lite"), "build", "--apps", "repl", "--output-dir", site, "--piplite-wheels", wheel);
  for (const folder of ["node_modules/pyodide", packages]) cpSync(folder, join(site, "pyodide"), { recursive: true });
  return site;
}
