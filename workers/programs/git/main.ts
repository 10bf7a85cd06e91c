import { isSystemError, unavailable } from "../../system/errors.js";
import type { Process, Program } from "../../system/process.js";
import { readOptions } from "../common/options.js";
import { add } from "./commands/add.js";
import { apply } from "./commands/apply.js";
import { blame } from "./commands/blame.js";
import { branch } from "./commands/branch.js";
import { checkout, switchBranch } from "./commands/checkout.js";
import { clone } from "./commands/clone.js";
import { commit } from "./commands/commit.js";
import { diff } from "./commands/diff.js";
import { fetch, pull } from "./commands/fetch.js";
import { clean, mv, rm } from "./commands/files.js";
import { grep } from "./commands/grep.js";
import { catFile, checkIgnore, lsFiles, lsTree } from "./commands/listings.js";
import { log, reflog, revList, show } from "./commands/log.js";
import { merge } from "./commands/merge.js";
import { describe, forEachRef, mergeBase, revParse, symbolicRef } from "./commands/names.js";
import { cherryPick, revert } from "./commands/pick.js";
import { remote } from "./commands/remote.js";
import { reset } from "./commands/reset.js";
import { restore } from "./commands/restore.js";
import { config, init } from "./commands/setup.js";
import { stash } from "./commands/stash.js";
import { status } from "./commands/status.js";
import { tag } from "./commands/tag.js";
import { Complaint, fatal } from "./errors.js";
import { findPlace, Repository } from "./repository.js";
import { type Command, globalConfigPaths, type Session, settingsIn, tell } from "./session.js";
import { Config, normalKey } from "./store/config.js";
import { Disk } from "./store/disk.js";

const IN_REPOSITORY: Record<string, Command<Repository>> = {
  add,
  blame,
  branch,
  "cat-file": catFile,
  "check-ignore": checkIgnore,
  checkout,
  "cherry-pick": cherryPick,
  clean,
  commit,
  describe,
  fetch,
  "for-each-ref": forEachRef,
  grep,
  log,
  "ls-files": lsFiles,
  "ls-tree": lsTree,
  merge,
  "merge-base": mergeBase,
  mv,
  pull,
  reflog,
  remote,
  reset,
  restore,
  "rev-list": revList,
  "rev-parse": revParse,
  revert,
  rm,
  show,
  stash,
  status,
  switch: switchBranch,
  "symbolic-ref": symbolicRef,
  tag,
};

const ANYWHERE: Record<string, Command<Session>> = {
  apply,
  clone,
  config,
  diff,
  help: ({ process }) =>
    process.print(`These commands are available in Sandtab:\n  ${[...COMMANDS.keys()].sort().join(" ")}\n`),
  init,
  version: ({ process }) => process.print("git version 2.39.5 (Sandtab)\n"),
};

const COMMANDS = new Map<string, Command<Session>>(Object.entries(ANYWHERE));
for (const [name, command] of Object.entries(IN_REPOSITORY))
  COMMANDS.set(name, async (session, args) => (await command(await Repository.open(session), args)) ?? 0);

const SYNTAX = {
  folder: "-C=",
  setting: "-c=",
  usual: "-P --no-pager --no-optional-locks",
  version: "-v --version",
  help: "-h --help",
};
/** Each would send git to other files than the ones that it finds by itself. */
const REFUSED_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

/** An alias may stand for a command with plain words, but not for another alias. */
async function expandAlias({ process, overrides }: Session, name: string): Promise<string[]> {
  const place = await findPlace(process);
  const paths = [...globalConfigPaths(process), ...(place ? [`${place.folder}/config`] : [])];
  const settings = new Config([...(await settingsIn(new Disk(process.files, process.cwd), paths)), ...overrides]);
  const words = settings.get(`alias.${name.toLowerCase()}`)?.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [name];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

async function run(process: Process): Promise<number> {
  const line = readOptions(process.args, SYNTAX, { optionsFirst: true });
  const refused = REFUSED_VARIABLES.find((name) => process.env[name]);
  if (refused) throw unavailable(`the variable ${refused}`);
  for (const folder of [".", ...line.values("folder").filter(Boolean)]) {
    process.cwd = await process.files.realpath(`${folder}/`).catch((error) => {
      throw isSystemError(error) ? fatal(`cannot change to '${folder}': ${error.message}`) : error;
    });
  }
  const overrides = line.values("setting").map((text) => {
    const [key = "", value] = text.split(/=(.*)/s);
    return { key: normalKey(key), value };
  });
  const session = { process, overrides };
  const [given = line.has("version") ? "version" : "help", ...rest] = line.operands;
  const [name = "", ...args] = [...(COMMANDS.has(given) ? [given] : await expandAlias(session, given)), ...rest];
  const command = COMMANDS.get(name);
  if (!command) throw unavailable(`the command '${name}' (see 'git help')`);
  return (await command(session, args)) ?? 0;
}

const git: Program = (process) =>
  run(process).catch(async (error) => {
    const complaint = isSystemError(error) ? fatal(error.message) : error;
    if (!(complaint instanceof Complaint)) throw error;
    await tell(process, complaint.message && `${complaint.message}\n`);
    return complaint.status;
  });

export const programs = { git };
