#!/usr/bin/env node
import { parseArgs } from "node:util";
import pyodide from "pyodide/package.json" with { type: "json" };
import bundled from "pyodide/pyodide-lock.json" with { type: "json" };
import { cdnUrl } from "../packages/lock.js";
import { messageOf } from "../protocol/errors.js";
import { vendor } from "./vendor.js";

const USAGE = `Usage: sandtab vendor <dir> <packages…> [--from <url | folder>]

Copies Python packages, and all that they depend on, into a folder to serve as packagesUrl.
What the folder already holds is kept.

  --from   A folder or URL with a pyodide-lock.json. Default: ${cdnUrl(pyodide.version)}`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { from: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) return console.log(USAGE);
  const [command, folder, ...names] = positionals;
  if (command !== "vendor")
    throw new Error(`${command ? `There is no command "${command}"` : "Name a command"}.\n\n${USAGE}`);
  if (!folder || names.length === 0) throw new Error(`Name a folder and at least one package.\n\n${USAGE}`);

  const from = values.from ?? cdnUrl(pyodide.version);
  const { copied, total } = await vendor({ folder, names, from, abi: bundled.info.abi_version });
  for (const { name, version } of copied) console.log(`+ ${name} ${version}`);
  console.log(`Copied ${copied.length}. Packages in ${folder}: ${total}.`);
}

main().catch((error) => {
  console.error(`sandtab: ${messageOf(error)}`);
  process.exitCode = 1;
});
