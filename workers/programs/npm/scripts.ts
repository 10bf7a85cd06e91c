// `npm run` and `npx`.

import satisfies from "semver/functions/satisfies.js";
import type { Environment, Process } from "../../system/process.js";
import { DEFAULT_PATH } from "../../system/resolve.js";
import { shellStatus } from "../../system/signals.js";
import { startProgram } from "../common/run.js";
import { Installation, splitSpec } from "./install.js";
import { Arguments } from "./options.js";
import {
  commandsOf,
  exists,
  foldersUpFrom,
  MANIFEST,
  type Manifest,
  npmError,
  readJson,
  requireManifest,
} from "./project.js";

/** The release of npm that this one acts as. */
export const NPM_VERSION = "10.8.2";
const NPX_FOLDER = "/tmp/.npx";

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function environmentIn(process: Process, folders: string[]): Environment {
  const { env, cwd } = process;
  return {
    ...env,
    PATH: [...folders.map((it) => `${it}/node_modules/.bin`), env.PATH ?? DEFAULT_PATH].join(":"),
    INIT_CWD: cwd,
    NODE: "/usr/bin/node",
    npm_node_execpath: "/usr/bin/node",
    npm_config_user_agent: `npm/${NPM_VERSION}`,
  };
}

export async function listScripts(process: Process, folder: string): Promise<number> {
  const { scripts = {}, name = folder } = await requireManifest(process.files, folder);
  const lines = Object.entries(scripts).map(([script, command]) => `  ${script}\n    ${command}\n`);
  if (lines.length > 0) await process.print(`Scripts available in ${name} via \`npm run-script\`:\n${lines.join("")}`);
  return 0;
}

/** Runs it between its "pre" and "post" scripts, until one fails. */
export async function runScript(
  process: Process,
  args: Arguments,
  folder: string,
  [name = "", ...more]: string[],
): Promise<number> {
  const manifest = await requireManifest(process.files, folder);
  const hasServer = name === "start" && (await exists(process.files, `${folder}/server.js`));
  const scripts = new Map(Object.entries({ ...(hasServer && { start: "node server.js" }), ...manifest.scripts }));
  if (!scripts.has(name)) {
    if (args.has("if-present")) return 0;
    throw npmError("EMISSING", `Missing script: "${name}". "npm run" lists the scripts`);
  }
  const { name: project, version, config = {} } = manifest;
  const facts = Object.entries({ name: project, version, json: `${folder}/${MANIFEST}` });
  facts.push(...Object.entries(config).map(([key, value]): [string, string] => [`config_${key}`, String(value)]));
  const described = facts.flatMap(([key, value]) => (value === undefined ? [] : [[`npm_package_${key}`, value]]));

  for (const event of args.has("ignore-scripts") ? [name] : [`pre${name}`, name, `post${name}`]) {
    const script = scripts.get(event);
    if (script === undefined) continue;
    const command = [script, ...(event === name ? more.map(quoted) : [])].join(" ");
    const id = project && version ? `${project}@${version} ` : "";
    const shown = [script, ...(event === name ? more : [])].join(" ");
    if (!args.isSilent) await process.print(`\n> ${id}${event}\n> ${shown.trim().replaceAll("\n", "\n> ")}\n\n`);
    const env = {
      ...environmentIn(process, foldersUpFrom(folder)),
      ...Object.fromEntries(described),
      ...{ npm_lifecycle_event: event, npm_lifecycle_script: script },
    };
    const status = await process.wait(await process.spawn({ argv: ["/bin/sh", "-c", command], cwd: folder, env }));
    if (status !== 0) return shellStatus(status);
  }
  return 0;
}

/** Runs a command of the project's packages, or else of one that it fetches for the purpose. */
export async function runCommand(process: Process, args: Arguments, words: string[]): Promise<number> {
  const [call, named] = [args.value("call"), args.values("package")];
  const [first, ...rest] = call === undefined ? words : ["/bin/sh", "-c", call];
  if (first === undefined) throw npmError("EUSAGE", "Name a command to run");
  const folders = foldersUpFrom(process.cwd);
  let argv = [first, ...rest];
  const isAtHand = named.length > 0 || call !== undefined || (await isInstalled(process, folders, first));
  for (const spec of isAtHand ? named : [first]) {
    const { folder, manifest } = await provide(process, args, folders, spec);
    folders.unshift(folder);
    if (isAtHand) continue;
    const command = mainCommandOf(manifest);
    // The project's own commands are not in its node_modules.
    const isOwn = !(await exists(process.files, `${folder}/node_modules/.bin/${command}`));
    argv = isOwn ? ["node", `${folder}/${commandsOf(manifest)[command]}`, ...rest] : [command, ...rest];
  }
  return shellStatus(await process.wait(await startProgram(process, { argv, env: environmentIn(process, folders) })));
}

async function isInstalled(process: Process, folders: string[], name: string): Promise<boolean> {
  const found = await Promise.all(folders.map((it) => exists(process.files, `${it}/node_modules/.bin/${name}`)));
  return name === "node" || found.includes(true);
}

/** Gives the package, and the folder of the project that has it. */
async function provide(process: Process, args: Arguments, folders: string[], spec: string) {
  const { files } = process;
  const [name, range] = splitSpec(spec);
  const kept = `${NPX_FOLDER}/${encodeURIComponent(spec)}`;
  const manifestIn = (folder: string) => readJson<Manifest>(files, `${folder}/node_modules/${name}/${MANIFEST}`);
  for (const folder of folders) {
    const own = await readJson<Manifest>(files, `${folder}/${MANIFEST}`);
    if (own?.bin && !range && (own.name === name || Object.hasOwn(commandsOf(own), name))) {
      return { folder, manifest: own.name === name ? own : { ...own, name } };
    }
    const manifest = await manifestIn(folder);
    if (manifest && (!range || satisfies(manifest.version ?? "", range))) return { folder, manifest };
  }
  if (!(await exists(files, `${kept}/${MANIFEST}`))) {
    if (args.has("no")) throw npmError("ECANCELED", `${spec} is not installed, and --no forbids fetching it`);
    for (const folder of [NPX_FOLDER, kept]) if (!(await exists(files, folder))) await files.makeFolder(folder);
    await new Installation(process, new Arguments([]), kept).run("install", [spec]);
  }
  return { folder: kept, manifest: (await manifestIn(kept)) ?? {} };
}

function mainCommandOf(manifest: Manifest): string {
  const commands = Object.entries(commandsOf(manifest));
  const own = manifest.name?.replace(/.*\//, "");
  const isOnly = new Set(commands.map(([, file]) => file)).size === 1;
  const [name] = commands.find(([it]) => it === own) ?? (isOnly ? commands[0] : undefined) ?? [];
  if (name === undefined) throw npmError("EUSAGE", `could not determine executable to run in ${manifest.name}`);
  return name;
}
