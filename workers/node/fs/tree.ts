// The synchronous calls that look at and rearrange files and folders.

import paths from "node:path";
import { ancestorsOf, isWithin, parentOf, relativePath } from "../../../src/protocol/paths.js";
import { coded } from "../errors.js";
import { mirror } from "../lent.js";
import { parseMode } from "./open-files.js";
import {
  checkAccess,
  checkParent,
  checkWritable,
  existing,
  folderAt,
  locate,
  type Place,
  R_OK,
  textOfPath,
  W_OK,
} from "./places.js";
import { Dirent, Stats } from "./stats.js";

type Switches = Partial<
  Record<"recursive" | "force" | "withFileTypes" | "throwIfNoEntry" | "errorOnExist" | "dereference", boolean>
>;

export const COPYFILE_EXCL = 1;

function stat(path: unknown, options?: Switches, syscall = "stat"): Stats | undefined {
  const follows = syscall === "stat";
  if (options?.throwIfNoEntry === false && !locate(path, syscall, follows).entry) return;
  return new Stats(existing(path, syscall, follows).entry);
}

function readdir(given: unknown, options?: Switches): (string | Dirent)[] {
  const { volume, path } = folderAt(given, "scandir");
  return (options?.recursive ? volume.below(path) : volume.children(path))
    .map((entry) => ({ entry, name: relativePath(path, entry.path) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ entry, name }) => {
      if (!options?.withFileTypes) return name;
      return new Dirent(entry, paths.basename(name), paths.join(textOfPath(given), paths.dirname(name)));
    });
}

/** With `recursive`, gives the first folder that it had to make. */
function mkdir(given: unknown, options?: Switches): string | undefined {
  const place = locate(given, "mkdir");
  const { volume, path, entry } = place;
  if (entry?.type === "folder" && options?.recursive) return;
  if (entry) throw place.error("EEXIST");
  const first = (options?.recursive && ancestorsOf(path).find((it) => !volume.typeAt(it))) || path;
  checkParent({ ...place, path: first });
  volume.makeFolder(path);
  return options?.recursive ? `${volume === mirror ? "/workspace" : ""}/${first}` : undefined;
}

function mkdtemp(prefix: unknown): string {
  const path = textOfPath(prefix) + Math.random().toString(36).slice(2, 8).padEnd(6, "0");
  mkdir(path);
  return path;
}

function checkRemovable(place: Place): void {
  const { volume, path } = place;
  checkWritable(place);
  checkAccess({ ...place, entry: volume.entries.get(parentOf(path)) }, W_OK);
  if (path === "" || (volume !== mirror && path === "tmp")) throw place.error("EBUSY");
}

function remove(place: Place): void {
  checkRemovable(place);
  place.volume.remove(place.path);
}

function rm(given: unknown, options?: Switches, syscall = "rm"): void {
  if (options?.force && !locate(given, syscall, false).entry) return;
  const place = existing(given, syscall, false);
  if (place.entry.type === "folder" && !options?.recursive) throw place.error("EISDIR");
  remove(place);
}

function rmdir(given: unknown, options?: Switches): void {
  const place = folderAt(given, "rmdir");
  if (!options?.recursive && !place.volume.isEmpty(place.path)) throw place.error("ENOTEMPTY");
  remove(place);
}

function rename(from: unknown, to: unknown): void {
  const [source, target] = [existing(from, "rename", false), locate(to, "rename", false)];
  if (source.entry === target.entry) return;
  checkParent(target);
  if (source.volume === target.volume && isWithin(target.path, source.path)) throw source.error("EINVAL");
  if (target.entry && (target.entry.type === "folder") !== (source.entry.type === "folder")) {
    throw target.error(target.entry.type === "folder" ? "EISDIR" : "ENOTDIR");
  }
  if (target.entry && !target.volume.isEmpty(target.path)) throw target.error("ENOTEMPTY");
  checkRemovable(source);
  source.volume.move(source.path, target.path, target.volume);
}

function copyFile(from: unknown, to: unknown, mode = 0): void {
  const [source, target] = [existing(from, "copyfile"), locate(to, "copyfile")];
  if (source.entry.type !== "file") throw source.error("EISDIR");
  if (target.entry?.type === "folder") throw target.error("EISDIR");
  if (target.entry && mode & COPYFILE_EXCL) throw target.error("EEXIST");
  checkParent(target);
  checkAccess(source, R_OK);
  checkAccess(target, W_OK);
  const { contents, permissions } = source.entry;
  const copy = target.volume.putFile(target.path, contents.isBlob ? contents.toBlob() : contents.bytes().slice());
  if (permissions !== undefined) target.volume.setMode(copy, permissions);
}

function cp(from: unknown, to: unknown, options: Switches & { filter?(from: string, to: string): boolean } = {}): void {
  const [source, target] = [existing(from, "cp", options.dereference === true), locate(to, "cp")];
  const [fromText, toText] = [textOfPath(from), textOfPath(to)];
  if (options.filter?.(fromText, toText) === false) return;
  if (source.volume === target.volume && isWithin(target.path, source.path)) throw target.error("EINVAL");
  if (source.entry.type === "link") {
    rm(to, { force: true });
    symlink(paths.resolve(paths.dirname(source.absolute), source.entry.target), to);
    return;
  }
  if (source.entry.type === "file") {
    if (target.entry && options.force === false && !options.errorOnExist) return;
    mkdir(paths.dirname(toText), { recursive: true });
    copyFile(from, to, options.force === false ? COPYFILE_EXCL : 0);
    return;
  }
  if (!options.recursive) throw coded("ERR_FS_EISDIR", `${fromText} is a directory, and recursive is not set`);
  mkdir(to, options);
  for (const name of readdir(from) as string[]) cp(paths.join(fromText, name), paths.join(toText, name), options);
}

function utimes(given: unknown, _accessed: unknown, modified: Date | number | string): void {
  const place = existing(given, "utime");
  const modifiedAt = modified instanceof Date ? modified.getTime() : Number(modified) * 1000;
  if (!Number.isFinite(modifiedAt)) throw place.error("EINVAL");
  checkWritable(place);
  if (place.path !== "") place.volume.setTime(place.entry, modifiedAt);
}

function symlink(target: unknown, given: unknown): void {
  const place = locate(given, "symlink", false);
  if (place.entry) throw place.error("EEXIST");
  checkParent(place);
  place.volume.makeLink(place.path, textOfPath(target));
}

function readlink(given: unknown): string {
  const { entry, error } = existing(given, "readlink", false);
  if (entry.type !== "link") throw error("EINVAL");
  return entry.target;
}

function chmod(given: unknown, mode: number | string): void {
  const place = existing(given, "chmod");
  checkWritable(place);
  if (place.path !== "") place.volume.setMode(place.entry, parseMode(mode));
}

export const treeCalls = {
  access: (path: unknown, wanted = 0) => checkAccess(existing(path, "access"), wanted),
  chmod,
  symlink,
  readlink,
  realpath: (path: unknown) => existing(path, "realpath").absolute,
  stat: (path: unknown, options?: Switches) => stat(path, options),
  lstat: (path: unknown, options?: Switches) => stat(path, options, "lstat"),
  readdir,
  mkdir,
  mkdtemp,
  rm: (path: unknown, options?: Switches) => rm(path, options),
  unlink: (path: unknown) => rm(path, {}, "unlink"),
  rmdir,
  rename,
  copyFile,
  cp,
  utimes,
};
