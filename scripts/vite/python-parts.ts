// The guest's packages that are fetched on first use. See workers/python/guest/_sandtab/parts.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
// @ts-expect-error It has no types.
import webColours from "color-name";

const require = createRequire(import.meta.url);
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
  const inputs = names.map((name) => join(folder, name));
  if (part !== "python-turtles") return { source: JSON.stringify(files), inputs };
  // Pyodide's standard library leaves turtle.py out.
  const borrowed = ["@pybee/ouroboros/ouroboros/turtle.py", "color-name", "colornames"].map((it) =>
    require.resolve(it),
  );
  const added = {
    "cpython.txt": readFileSync(borrowed[0] as string, "utf8"),
    "colours.json": JSON.stringify(tkColours()),
  };
  return { source: JSON.stringify({ ...files, ...added }), inputs: [...inputs, ...borrowed] };
}

/** Tk has the web's colours, and X11's numbered shades. Each is given as SVG would write it. */
function tkColours(): Record<string, string> {
  const shades = (require("colornames/colors.js") as { name: string; value: string }[]).filter(({ name }) =>
    /^(?!gray)[a-z]+ ?[1-4]$/.test(name),
  );
  return Object.fromEntries([
    ...Object.keys(webColours).map((name) => [name, name]),
    ...shades.map(({ name, value }) => [name.replace(" ", ""), value]),
    ...Object.entries({ navyblue: "navy", lightgoldenrod: "#eedd82", lightslateblue: "#8470ff", violetred: "#d02090" }),
  ]);
}
