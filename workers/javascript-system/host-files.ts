// A JavaScript context's files, for the system: the workspace, and /tmp.

import { limits } from "../../src/protocol/limits.js";
import { isWithin, parentOf } from "../../src/protocol/paths.js";
import { type Entry, type FileEntry, type FileMirror, permissionsOf, sizeOf } from "../javascript/files.js";
import { type Spot, type Volumes, WORKSPACE } from "../javascript/volumes.js";
import type { FileState } from "../system/calls.js";
import { SystemError } from "../system/errors.js";
import type { CopiedFiles } from "../system/file-copies.js";
import { type FileInfo, fileTypes, type OpenFile, type OpenMode } from "../system/files.js";

const [READ, WRITE] = [0o400, 0o200];
const NEEDED: Record<OpenMode, number> = { r: READ, rw: READ | WRITE, w: WRITE, wx: WRITE, a: WRITE };

export function hostFiles(volumes: Volumes): CopiedFiles {
  const { workspace, outside } = volumes;
  const numbers = new WeakMap<Entry, number>();
  let lastNumber = 0;
  let checksPermissions = true;

  function infoOf(entry: Entry): FileInfo {
    if (!numbers.has(entry)) numbers.set(entry, ++lastNumber);
    const mode = fileTypes[entry.type] | permissionsOf(entry);
    return {
      mode,
      size: sizeOf(entry),
      mtime: entry.modifiedAt,
      ino: numbers.get(entry) as number,
      version: workspace.versionOf(entry),
    };
  }

  /** Every name but the last must be a folder. */
  function spotAt(given: string, followsLast = true): Spot {
    const spot = volumes.follow(given, followsLast || given.endsWith("/"));
    if (spot.fault) throw new SystemError(spot.fault);
    if (given.endsWith("/") && spot.entry?.type === "file") throw new SystemError("ENOTDIR");
    return spot;
  }

  function existing(given: string, followsLast = true): Spot & { entry: Entry } {
    const { entry, ...spot } = spotAt(given, followsLast);
    if (!entry) throw new SystemError("ENOENT");
    return { ...spot, entry };
  }

  function checkPermissions(entry: Entry | undefined, needed: number): void {
    if (checksPermissions && entry && (permissionsOf(entry) & needed) !== needed) throw new SystemError("EACCES");
  }

  /** Throws unless a name may be made or removed at the spot. */
  function checkName<S extends Spot>(spot: S): S {
    if (spot.volume === outside && !spot.path.startsWith("tmp/")) throw new SystemError("EACCES");
    if (spot.path === "") throw new SystemError("EBUSY");
    if (spot.path.length > limits.pathChars) throw new SystemError("ENAMETOOLONG");
    checkPermissions(spot.volume.entries.get(parentOf(spot.path)), WRITE);
    return spot;
  }

  function freeSpot(given: string): Spot {
    const spot = spotAt(given, false);
    if (spot.entry) throw new SystemError("EEXIST");
    return checkName(spot);
  }

  function fileAt(given: string, mode: OpenMode): [FileMirror, FileEntry] {
    const spot = mode === "r" ? existing(given) : spotAt(given, mode !== "wx");
    const { volume, path, entry } = spot;
    if (entry && mode === "wx") throw new SystemError("EEXIST");
    if ((entry && entry.type !== "file") || given.endsWith("/")) throw new SystemError("EISDIR");
    checkPermissions(entry, NEEDED[mode]);
    if (mode !== "r" && (!entry || (volume === outside && !path.startsWith("tmp/")))) checkName(spot);
    if (entry && mode !== "w") return [volume, entry];
    return [volume, volume.putFile(path, mode === "a" ? undefined : new Uint8Array())];
  }

  function open(given: string, mode: OpenMode): OpenFile {
    const [volume, file] = fileAt(given, mode);
    return {
      read: (position, length) =>
        file.contents
          .bytes(Math.min(position, file.contents.size), Math.min(position + length, file.contents.size))
          .slice(),
      write(bytes, position) {
        checkSize((position ?? file.contents.size) + bytes.length);
        volume.write(file, bytes, position);
      },
      size: () => file.contents.size,
      close() {},
    };
  }

  function rename(from: string, to: string): void {
    const [source, target] = [checkName(existing(from, false)), checkName(spotAt(to, false))];
    const { entry } = target;
    if (entry === source.entry) return;
    if (source.volume === target.volume && isWithin(target.path, source.path)) throw new SystemError("EINVAL");
    if (entry && (entry.type === "folder") !== (source.entry.type === "folder"))
      throw new SystemError(entry.type === "folder" ? "EISDIR" : "ENOTDIR");
    if (!target.volume.isEmpty(target.path)) throw new SystemError("ENOTEMPTY");
    source.volume.move(source.path, target.path, target.volume);
  }

  function describe(path: string, right: number): FileState {
    const { entry } = volumes.at(path);
    if (!entry) return { path };
    const { mode, mtime, size } = infoOf(entry);
    if (entry.type === "folder") return { path, mode, mtime };
    if (entry.type === "link") return { path, mode, mtime, link: entry.target };
    const from = Math.min(right, size);
    return { path, mode, mtime, from, data: from ? entry.contents.dataFrom(from) : entry.contents.toData() };
  }

  return {
    open,
    stat: (path, follow) => infoOf(existing(path, follow).entry),
    list(given) {
      const { volume, path, entry } = existing(given);
      if (entry.type !== "folder") throw new SystemError("ENOTDIR");
      checkPermissions(entry, READ);
      const entries = volume.children(path).sort((a, b) => (a.path < b.path ? -1 : 1));
      return entries.map((it) => [nameOf(it), infoOf(it)]);
    },
    makeFolder(given) {
      const { volume, path } = freeSpot(given);
      volume.makeFolder(path);
    },
    remove(given) {
      const { volume, path } = checkName(existing(given, false));
      if (!volume.isEmpty(path)) throw new SystemError("ENOTEMPTY");
      volume.remove(path);
    },
    rename,
    symlink(target, given) {
      const { volume, path } = freeSpot(given);
      volume.makeLink(path, target);
    },
    readlink(path) {
      const { entry } = existing(path, false);
      if (entry.type !== "link") throw new SystemError("EINVAL");
      return entry.target;
    },
    realpath: (path) => existing(path).absolute,
    chmod(path, mode) {
      const { volume, entry } = existing(path);
      if (entry.path !== "") volume.setMode(entry, mode);
    },
    truncate(path, size) {
      const [volume, file] = existing(path) && fileAt(path, "rw");
      volume.resize(file, checkSize(size));
    },
    touch(path, mtime) {
      const { volume, entry } = existing(path);
      if (entry.path !== "") volume.setTime(entry, mtime);
    },

    copiedFolders: [WORKSPACE, "/tmp"],
    describe,
    namesIn(absolute) {
      const { volume, path } = volumes.at(absolute);
      return volume.children(path).map(nameOf);
    },
    watch(onEdit) {
      workspace.watcher = (path, size) => onEdit({ type: "set", path: `${WORKSPACE}/${path}`, attributes: { size } });
      outside.watcher = (path, size) => onEdit({ type: "set", path: `/${path}`, attributes: { size } });
    },
    withoutPermissions(work) {
      checksPermissions = false;
      try {
        work();
      } finally {
        checksPermissions = true;
      }
    },
  };
}

function nameOf({ path }: Entry): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function checkSize(size: number): number {
  if (size > limits.fileBytes) throw new SystemError("EFBIG");
  return size;
}
