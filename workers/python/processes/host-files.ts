import { SystemError } from "../../system/errors.js";
import type { CopiedFiles } from "../../system/file-copies.js";
import { type FileInfo, type HostFiles, isFile, type OpenFile, type OpenMode } from "../../system/files.js";
import { WORKSPACE } from "../files/workspace.js";
import { watchEdits } from "../pyodide/file-edits.js";
import { errnos, type FileSystem } from "../pyodide/file-system.js";
import type { FileNode, Stream } from "../pyodide/types.js";
import { describeFile } from "./file-copies.js";

const [O_WRONLY, O_RDWR, O_CREAT, O_EXCL] = [1, 2, 0o100, 0o200];
const FLAGS: Record<OpenMode, string | number> = {
  r: "r",
  w: "w",
  a: "a",
  wx: O_WRONLY | O_CREAT | O_EXCL,
  rw: O_RDWR | O_CREAT,
};

/** Pyodide's files, for the system. The calls go the way of Python's own, so the workspace hears of them. */
export function hostFiles(files: FileSystem): CopiedFiles {
  const { raw } = files;
  const nodeAt = (path: string, follow = true) => raw.lookupPath(path, { follow }).node;
  const calls: HostFiles = {
    open: (path, mode) => withSystemErrors(openFile(files, path, mode)),
    stat: (path, follow) => infoOf(files, nodeAt(path, follow)),
    list(path) {
      const node = nodeAt(path);
      if (!files.isFolder(node)) throw files.error("ENOTDIR");
      const entries = node.contents ? files.children(node) : [];
      return entries.sort((a, b) => (a.name < b.name ? -1 : 1)).map((it) => [it.name, infoOf(files, it)]);
    },
    makeFolder: (path) => void raw.mkdir(path),
    remove: (path) => (files.isFolder(nodeAt(path, false)) ? raw.rmdir(path) : raw.unlink(path)),
    rename: (path, to) => raw.rename(path, to),
    symlink: (target, path) => void raw.symlink(target, path),
    readlink: (path) => nodeAt(path, false).link ?? raw.readlink(path),
    realpath: (path) => raw.lookupPath(path, { follow: true }).path,
    chmod: (path, mode) => raw.chmod(path, mode),
    truncate: (path, size) => raw.truncate(path, size),
    touch: (path, mtime) => raw.utime(path, mtime, mtime),
  };
  return {
    ...withSystemErrors(calls),
    copiedFolders: [WORKSPACE],
    describe: (path, right) => describeFile(files, path, right),
    namesIn(path) {
      const node = files.find(path);
      return node ? files.children(node).map(({ name }) => name) : [];
    },
    watch: (onEdit) => watchEdits(files, onEdit),
    withoutPermissions(work) {
      const { ignorePermissions } = raw;
      raw.ignorePermissions = true;
      try {
        work();
      } finally {
        raw.ignorePermissions = ignorePermissions;
      }
    },
  };
}

function infoOf({ watcher }: FileSystem, node: FileNode): FileInfo {
  const { mode, usedBytes = 0, link, mtime, id } = node;
  const info: FileInfo = { mode, size: link?.length ?? usedBytes, mtime, ino: id };
  if (isFile(info)) info.version = watcher?.versionOf(node);
  return info;
}

function openFile(files: FileSystem, path: string, mode: OpenMode): OpenFile {
  const { raw } = files;
  const opened = raw.open(path, FLAGS[mode]);
  // The copy takes none of Python's descriptors, which a checkpoint would save.
  const stream: Stream = Object.create(opened, { fd: { value: opened.fd } });
  raw.close(opened);
  const { node } = stream;
  if (files.isFolder(node)) throw files.error("EISDIR");
  const size = () => node.usedBytes ?? 0;
  return {
    read(position, length) {
      const bytes = new Uint8Array(Math.max(0, Math.min(length, size() - position)));
      if (bytes.length > 0) raw.read(stream, bytes, 0, bytes.length, position);
      return bytes;
    },
    write: (bytes, position) => void raw.write(stream, bytes, 0, bytes.length, position),
    size,
    close() {},
  };
}

function withSystemErrors<Calls extends object>(calls: Calls): Calls {
  const translated = Object.entries(calls).map(([name, call]) => [
    name,
    (...args: unknown[]) => {
      try {
        return call(...args);
      } catch (error) {
        const [code] = Object.entries(errnos).find(([, errno]) => errno === Object(error).errno) ?? [];
        throw code ? new SystemError(code) : error;
      }
    },
  ]);
  return Object.fromEntries(translated);
}
