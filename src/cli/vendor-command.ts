import { parseArgs } from "node:util";
import pyodide from "pyodide/package.json" with { type: "json" };
import bundled from "pyodide/pyodide-lock.json" with { type: "json" };
import { cdnUrl } from "../packages/lock.js";
import { messageOf } from "../protocol/errors.js";
import { updateImages } from "./images.js";
import { chooseIndex } from "./index-setting.js";
import { sortByLanguage } from "./notebook-needs.js";
import { requirementsOfSet } from "./package-sets.js";
import { vendor } from "./vendor.js";
import { vendorNpm } from "./vendor-npm.js";

export const VENDOR_USAGE = `Usage: sandtab vendor <dir> <requirement | wheel | notebook | npm:name@range>… [-r <file>] [--from <url | folder>] [--index <url>]

Copies Python and npm packages, and all that they depend on, into a folder to serve as packagesUrl.
What the folder already holds is kept.

  --set       A named, tested set of packages. "code-interpreter" has those for data, charts, Office files and PDF.
  -r, -c      A requirements file, or a constraints file. Each may be given several times.
  --from      A folder or URL with a pyodide-lock.json. Default: ${cdnUrl(pyodide.version)}
  --index     A simple index for what that lock lacks, or "off". Default: SANDTAB_PYPI, or else the one that pip uses.
  --registry  An npm registry, or "off". Default: SANDTAB_NPM, or else the one that npm uses.
  --upgrade   Takes the newest releases of the packages named, in the place of those in the folder.
  --pre       Allows pre-releases.
  --preload   Names, with commas between, as the page gives them in \`preload\`. Copies these too, and adds an image of
              Python in which they are already imported. This runs their code, in a confined process.`;

export async function vendorCommand(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      from: { type: "string" },
      index: { type: "string", short: "i" },
      registry: { type: "string" },
      requirement: { type: "string", short: "r", multiple: true, default: [] },
      constraint: { type: "string", short: "c", multiple: true, default: [] },
      upgrade: { type: "boolean", short: "U" },
      set: { type: "string", multiple: true, default: [] },
      pre: { type: "boolean" },
      preload: { type: "string", multiple: true, default: [] },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(VENDOR_USAGE);
  const [folder, ...named] = positionals;
  const preload = values.preload.flatMap((list) => list.split(",")).map((name) => name.trim());
  const odd = preload.find((name) => !/^\w[\w.-]*$/.test(name) || /\.(whl|ipynb)$/.test(name));
  if (odd !== undefined) throw new Error(`--preload takes names of packages, and ${JSON.stringify(odd)} is not one.`);
  const entries = [
    ...named,
    ...values.set.flatMap(requirementsOfSet),
    ...preload,
    ...values.requirement.map((file) => `-r ${file}`),
  ];
  if (!folder || entries.length === 0) throw new Error(`Name a folder and at least one package.\n\n${VENDOR_USAGE}`);
  const { specs, wanted } = await sortByLanguage(entries);
  if (specs.length > 0) {
    const registryUrl = indexFor(values.registry, "npm");
    const { copied, total } = await vendorNpm({ folder, specs, registryUrl, upgrade: values.upgrade });
    for (const { name, version } of copied) console.log(`+ npm:${name} ${version}`);
    console.log(`Copied ${copied.length}. npm packages in ${folder}: ${total}.`);
    if (wanted.length === 0) return;
  }
  wanted.push(...values.constraint.map((file) => `-c ${file}`));
  wanted.push(...(["upgrade", "pre"] as const).flatMap((flag) => (values[flag] ? `--${flag}` : [])));

  const from = values.from ?? cdnUrl(pyodide.version);
  const { copied, total, notes } = await vendor({
    folder,
    wanted,
    from,
    indexUrl: indexFor(values.index),
    target: bundled.info,
  });
  for (const { name, version } of copied) console.log(`+ ${name} ${version}`);
  for (const note of notes) console.log(note);
  console.log(`Copied ${copied.length}. Packages in ${folder}: ${total}.`);
  for (const { packages, size } of await updateImages(folder, preload, bundled.info.abi_version)) {
    console.log(`Made an image with ${packages.join(", ")} imported: ${(size / 1e6).toFixed(1)} MB.`);
  }
}

/** An index that only comes from the environment and cannot be used does not keep Pyodide's packages from being copied. */
function indexFor(option: string | undefined, tool: "pip" | "npm" = "pip"): string | undefined {
  try {
    const address = chooseIndex(
      option ?? process.env[tool === "npm" ? "SANDTAB_NPM" : "SANDTAB_PYPI"],
      console.error,
      tool,
    );
    if (address && !URL.canParse(address)) throw new Error(`The index ${address} needs its origin, as in https://…`);
    return address;
  } catch (error) {
    if (option !== undefined) throw error;
    return void console.error(messageOf(error));
  }
}
