// init and config.

import { readChoice } from "../../common/operands.js";
import { readOptions } from "../../common/options.js";
import { compileAll } from "../../grep/matcher.js";
import { Complaint, fatal, lines, refusal } from "../errors.js";
import { absolutePath, folderOf } from "../paths.js";
import { findPlace, type Place } from "../repository.js";
import { globalConfigPaths, readLine, type Session, settingsIn, tell } from "../session.js";
import { Config, isTrue, normalKey, readSettings, type Setting, withSection, withSetting } from "../store/config.js";
import { Disk } from "../store/disk.js";
import { BRANCHES, isRefName } from "../store/refs.js";

/** Makes whatever of a repository is missing. HEAD comes last, since that is what makes it one. */
export async function createRepository(
  { process, overrides }: Session,
  given: string,
  { branch, isBare }: { branch?: string; isBare?: boolean },
): Promise<Place & { isNew: boolean }> {
  const outside = new Disk(process.files, process.cwd);
  const config = new Config([...(await settingsIn(outside, globalConfigPaths(process))), ...overrides]);
  const name = branch ?? config.get("init.defaultbranch") ?? "master";
  if (!isRefName(BRANCHES + name)) throw fatal(`invalid initial branch name: '${name}'`);
  await outside.makeFolder(absolutePath(process.cwd, given));
  const root = await process.files.realpath(given);
  const folder = isBare ? root : `${root}/.git`;
  const disk = new Disk(process.files, folder);
  const isNew = !(await disk.info(`${folder}/HEAD`));
  for (const part of ["hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"])
    await disk.makeFolder(`${folder}/${part}`);
  if (isNew) {
    const settings = ["repositoryformatversion = 0", "filemode = true", `bare = ${Boolean(isBare)}`];
    await disk.write(
      `${folder}/config`,
      `[core]\n${lines(isBare ? settings : [...settings, "logallrefupdates = true"], "\t")}`,
    );
    await disk.write(`${folder}/HEAD`, `ref: ${BRANCHES}${name}\n`);
  }
  return { folder, top: isBare ? undefined : root, isNew };
}

export async function init(session: Session, args: string[]): Promise<void> {
  const line = readLine(args, { quiet: "-q --quiet", branch: "-b --initial-branch=", bare: "--bare" });
  const [given = ".", extra] = line.all;
  if (extra !== undefined) throw new Complaint("usage: git init [-q] [--bare] [-b <branch-name>] [<directory>]", 129);
  const branch = line.value("branch");
  const { folder, isNew } = await createRepository(session, given, { branch, isBare: line.has("bare") });
  if (branch && !isNew) await tell(session.process, `warning: re-init: ignored --initial-branch=${branch}\n`);
  if (!line.has("quiet"))
    await session.process.print(
      `${isNew ? "Initialized empty" : "Reinitialized existing"} Git repository in ${folder}/\n`,
    );
}

const CONFIG_SYNTAX = {
  global: "--global",
  local: "--local",
  file: "-f --file=",
  list: "-l --list",
  get: "--get",
  getAll: "--get-all",
  getMatching: "--get-regexp",
  add: "--add",
  replaceAll: "--replace-all",
  unset: "--unset",
  unsetAll: "--unset-all",
  removeSection: "--remove-section",
  bool: "--bool",
  type: "--type=",
  otherwise: "--default=",
};

export async function config({ process, overrides }: Session, args: string[]): Promise<number> {
  const line = readOptions(args, CONFIG_SYNTAX, { optionsFirst: true });
  const [key = "", value, extra] = line.operands;
  const action =
    line.last("list", "get", "getAll", "getMatching", "add", "replaceAll", "unset", "unsetAll", "removeSection") ??
    (value === undefined ? "get" : "set");
  const wanted = action === "list" ? 0 : /^(set|add|replaceAll)$/.test(action) ? 2 : 1;
  if (extra !== undefined || line.operands.length !== wanted)
    throw refusal(`wrong number of arguments, should be ${wanted}`, 129);
  const [place, scope] = [await findPlace(process), line.last("global", "local", "file")];
  const sources = {
    global: globalConfigPaths(process),
    local: place ? [`${place.folder}/config`] : [],
    file: [absolutePath(process.cwd, line.value("file") ?? "")],
  };
  const isBoolean = line.has("bool") || (line.has("type") && readChoice(line.value("type") ?? "", "--type", ["bool"]));
  const shown = (setting: Setting) => (isBoolean ? String(isTrue(setting)) : (setting.value ?? ""));
  const path = sources[scope ?? "local"].at(-1);
  const disk = new Disk(process.files, folderOf(path ?? ""));

  if (action === "list" || action.startsWith("get")) {
    const all = scope
      ? await settingsIn(disk, sources[scope])
      : [...(await settingsIn(disk, [...sources.global, ...sources.local])), ...overrides];
    const paired = (settings: Setting[], gap: string) =>
      settings.map((it) => (it.value === undefined ? it.key : it.key + gap + shown(it)));
    let rows: string[];
    if (action === "list") rows = paired(all, "=");
    else if (action === "getMatching") {
      const pattern = compileAll([key], { syntax: "egrep", ignoreCase: true });
      rows = paired(
        all.filter((it) => pattern.test(it.key)),
        " ",
      );
    } else {
      const values = all.filter((it) => it.key === normalKey(key)).map(shown);
      rows = action === "get" ? [...line.values("otherwise"), ...values].slice(-1) : values;
    }
    await process.print(lines(rows));
    return Number(rows.length === 0 && action !== "list");
  }

  if (!path) throw fatal("not in a git directory");
  const text = (await disk.text(path)) ?? "";
  if (action === "removeSection") {
    if (withSection(text, key) === text) throw fatal(`no such section: ${key}`);
    await disk.write(path, withSection(text, key));
    return 0;
  }
  const count = readSettings(text, path).filter((it) => it.key === normalKey(key)).length;
  if (count > 1 && (action === "set" || action === "unset")) throw refusal(`${key} has multiple values`, 5);
  if (count === 0 && value === undefined) return 5;
  await disk.write(path, withSetting(text, key, value && shown({ key, value }), action === "add"));
  return 0;
}
