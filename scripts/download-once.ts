import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

const cache = resolve(import.meta.dirname, "../.cache/science-downloads");

/** Runs a download once, and gives the path of the one file that it made. */
export function downloadOnce(key: string, command: string, args: string[]): string {
  const folder = join(cache, key);
  if (!existsSync(folder)) {
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    execFileSync(command, args, { cwd: partial, stdio: ["ignore", "ignore", "inherit"] });
    renameSync(partial, folder);
  }
  return join(folder, String(readdirSync(folder)[0]));
}
