import { Failure } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { editManifest, init, list, view } from "./describe.js";
import { type Action, Installation, summaryOf } from "./install.js";
import { Arguments } from "./options.js";
import { findProject, findRoot, npmError, requireManifest, workspacesOf } from "./project.js";
import { listScripts, NPM_VERSION, runCommand, runScript } from "./scripts.js";

/** `folder` is the project's, and `words` follow the command's name. */
type Command = (process: Process, args: Arguments, folder: string, words: string[]) => Promise<number>;

const installing =
  (action: Action): Command =>
  async (process, args, folder, words) => {
    const started = performance.now();
    const installation = new Installation(process, args, folder);
    const changes = await installation.run(action, words);
    if (args.isSilent) return 0;
    for (const warning of installation.warnings) await process.warn(`warn ${warning}`);
    await process.print(summaryOf(changes, performance.now() - started));
    return 0;
  };

const running =
  (name: string): Command =>
  (process, args, folder, words) =>
    runScript(process, args, folder, [name, ...words]);

const printing =
  (suffix: string): Command =>
  (process, _, folder) =>
    process.print(`${folder}${suffix}\n`).then(() => 0);

/** By their spellings. */
const COMMANDS: Record<string, Command> = {
  "install i add": installing("install"),
  "ci clean-install": installing("ci"),
  "uninstall remove rm un r": installing("uninstall"),
  "update up upgrade": installing("update"),
  "run run-script": (process, args, folder, words) =>
    words.length > 0 ? runScript(process, args, folder, words) : listScripts(process, folder),
  "test t": running("test"),
  start: running("start"),
  stop: running("stop"),
  "exec x": (process, args, _, words) => runCommand(process, args, words),
  "init create": (process, args, _, [name, ...rest]) =>
    name ? runCommand(process, args, [name.replace(/^(@[^/]+\/)?/, "$1create-"), ...rest]) : init(process),
  "ls list": list,
  pkg: editManifest,
  "view info show": (process, args, _, words) => view(process, args, words),
  prefix: printing(""),
  root: printing("/node_modules"),
};

const AVAILABLE = `Sandtab's npm has ${Object.keys(COMMANDS)
  .map((it) => it.split(" ")[0])
  .join(", ")}`;

async function npm(process: Process): Promise<number> {
  const args = new Arguments(process.args);
  const [name, ...words] = args.words;
  if (args.has("version")) throw new Failure(NPM_VERSION, 0);
  if (name === undefined || name === "help" || args.has("help")) throw new Failure(AVAILABLE, 0);
  const [, command] = Object.entries(COMMANDS).find(([spellings]) => spellings.split(" ").includes(name)) ?? [];
  if (!command) throw new Failure(`${name} is not available. ${AVAILABLE}. "npm run ${name}" runs a script`);
  let status = 0;
  for (const folder of await chosenFolders(process, args))
    status = (await command(process, args, folder, words)) || status;
  return status;
}

async function chosenFolders({ files, cwd }: Process, args: Arguments): Promise<string[]> {
  const prefix = args.value("prefix");
  const project = await (prefix ? files.realpath(prefix) : findProject(files, await files.realpath(cwd)));
  const names = args.values("workspace");
  if (names.length === 0 && !args.has("workspaces")) return [project];
  const root = await findRoot(files, project);
  const all = [...(await workspacesOf(files, root, await requireManifest(files, root)))];
  const isChosen = (path: string, name?: string) =>
    names.some((it) => it === name || it.replace(/^\.\/|\/$/g, "") === path);
  const chosen = all.filter(([path, { name }]) => names.length === 0 || isChosen(path, name));
  if (chosen.length === 0) throw npmError("EWORKSPACES", "No workspaces found");
  return chosen.map(([path]) => `${root}/${path}`);
}

async function npx(process: Process): Promise<number> {
  const args = new Arguments(process.args, true);
  if (args.has("version")) throw new Failure(NPM_VERSION, 0);
  return runCommand(process, args, args.words);
}

export const programs = { npm, npx };
