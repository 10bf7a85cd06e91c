// The guest's packages that are fetched on first use. See workers/python/guest/_sandtab/parts.

import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const FOLDER = resolve(import.meta.dirname, "../../workers/python/guest/_sandtab/parts");

/** By the names under which a worker asks for them. */
export const PYTHON_PARTS = readdirSync(FOLDER)
  .filter((name) => /^[a-z]+$/.test(name))
  .map((name) => `python-${name}`);

export function isInPart(guestPath: string): boolean {
  return /^_sandtab.parts.[a-z]+[/\\]/.test(guestPath);
}

/** The source is JSON, with the text of each file by its name. */
export function bundlePythonPart(part: string): { source: string; inputs: string[] } {
  const folder = join(FOLDER, part.replace("python-", ""));
  const names = readdirSync(folder).filter((name) => name.endsWith(".py"));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  return { source: JSON.stringify(files), inputs: names.map((name) => join(folder, name)) };
}
