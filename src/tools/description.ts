// What a model is told about running code. Every claim here is one that it will act on, so each must hold.

import type { Profile, ToolDefinition } from "../protocol/api.js";
import { withShortDescription } from "./long-description.js";

/** First imports of pandas, matplotlib and scikit-learn take about 15 s together, and a slow phone needs six times that. */
export const DEFAULT_TIMEOUT_S = 120;

/** Gives a tool whose description depends on the sandbox that description. */
export function withProfile(tool: ToolDefinition, profile: Profile): ToolDefinition {
  const describe = { run_code: describeRunCode, bash: describeShell }[tool.name];
  return describe ? withShortDescription({ ...tool, description: describe(profile) }) : tool;
}

export function describeRunCode({ language, network, memoryLimitMb, pypi, npm, manual }: Profile): string {
  const extra = Array.isArray(pypi)
    ? pypi.join(", ")
    : "other pure-Python packages, such as openpyxl, python-docx and reportlab";
  const python =
    "Python is Pyodide, whose packages (numpy, pandas, matplotlib, scipy, scikit-learn…) load when imported. " +
    (pypi && extra ? `\`%pip install\` adds ${extra}. ` : "pip has no index to install others from. ") +
    `Memory: ${memoryLimitMb} MB. matplotlib figures come back as images.`;
  const packages = Array.isArray(npm) ? npm.join(", ") : npm && "any without a native addon";
  const script =
    `${language === "typescript" ? "TypeScript is not type-checked. It" : "JavaScript"} has no DOM. ` +
    "Node's fs, path, crypto, stream, child_process and the like work, but not http. " +
    (packages ? `npm packages load when imported: ${packages}.` : "There is no npm registry.");
  return [
    "Run code in the user's browser, like a notebook cell: the last expression is the result, top-level await works, " +
      "and variables persist, also after an error or a timeout. The user's files are in /mnt/data, the working directory. " +
      "Save files there and link them as [name](sandbox:/mnt/data/name). " +
      `Network: ${reachOf(network)}. Long output is cut.`,
    (language ?? "python") === "python" && python,
    language !== "python" && script,
    manual,
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeShell({ network, pypi, npm }: Profile): string {
  const listed = (index: Profile["npm"], any: string) => (Array.isArray(index) ? index.join(", ") : index && any);
  const [wheels, modules] = [listed(pypi, "any in pure Python"), listed(npm, "any package without a native addon")];
  return [
    "Run a bash command in the user's browser. It starts in /mnt/data (also /workspace), which has the user's files. " +
      "The folder, exported variables and & jobs last between calls. There is no terminal, and long output is cut.",
    "Has: the usual file and text programs, rg, sed, awk, find, xargs, diff, patch, tar, zip, curl, jq, sqlite3, " +
      "pdftotext, pdftoppm, python, pip, pytest, node, npm, npx, git. An option that one lacks is refused.",
    "Lacks: apt, sudo, make, gcc, perl, ssh, docker, libreoffice, pandoc, editors, compiled programs, " +
      "and servers or sockets. git has no push, rebase, submodules or interactive modes: `git help` lists what it has.",
    "Python finds DejaVuSans.ttf and its family by name.",
    `Network: ${reachOf(network)}. pip installs Pyodide's packages (numpy, pandas…) ${wheels ? `and ${wheels}` : "only"}.`,
    modules ? `npm installs ${modules}.` : "npm has no registry.",
  ].join("\n");
}

function reachOf(network: Profile["network"]): string {
  return network === "*" ? "any origin that allows CORS" : network.join(", ") || "none";
}
