import { messageOf } from "../../../src/protocol/errors.js";
import { type FileCalls, type FileEdit, SystemError } from "../../system/calls.js";
import { errnos, type FileSystem } from "../pyodide/file-system.js";

const [O_WRONLY, O_CREAT, O_EXCL] = [1, 0o100, 0o200];

/** Gives any failure of a call as a code and a message. The shell's commands look for the code in the message. */
export function describeFailure(error: unknown): { code: string; message: string } {
  if (error instanceof SystemError) return { code: error.code, message: error.message };
  const [code] = Object.entries(errnos).find(([, errno]) => errno === Object(error).errno) ?? [];
  return code
    ? { code, message: `${code}: ${reasons[code] ?? "refused"}` }
    : { code: "EIO", message: messageOf(error) };
}

const reasons: Record<string, string> = {
  EACCES: "permission denied",
  EEXIST: "file already exists",
  EFBIG: "file too large",
  EISDIR: "is a directory",
  ENAMETOOLONG: "file name too long",
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  EPERM: "operation not permitted",
};

/** These go the way of Python's own calls, so the workspace hears of them and its limits hold. */
export function fileCalls(files: FileSystem): FileCalls {
  const { raw } = files;
  const nodeAt = (path: string, follow = true) => raw.lookupPath(path, { follow }).node;
  return {
    readFile(path) {
      const node = nodeAt(path);
      if (files.isFolder(node)) throw files.error("EISDIR");
      return raw.isFile(node.mode) ? files.bytesOf(node).slice() : new Uint8Array();
    },
    writeFile: (path, bytes, append) => write(files, path, append ? "a" : "w", bytes),
    stat(path, follow) {
      const { mode, usedBytes = 0, mtime, id } = nodeAt(path, follow);
      return { mode, size: usedBytes, mtime, ino: id };
    },
    list(path) {
      const node = nodeAt(path);
      if (!files.isFolder(node)) throw files.error("ENOTDIR");
      const entries = node.contents ? files.children(node) : [];
      return entries.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ name, mode }) => [name, mode]);
    },
    makeFile: (path) => raw.close(raw.open(path, O_WRONLY | O_CREAT | O_EXCL)),
    makeFolder: (path) => void raw.mkdir(path),
    remove: (path) => (files.isFolder(nodeAt(path, false)) ? raw.rmdir(path) : raw.unlink(path)),
    rename: (path, to) => raw.rename(path, to),
    symlink: (target, path) => void raw.symlink(target, path),
    readlink: (path) => nodeAt(path, false).link ?? raw.readlink(path),
    realpath: (path) => raw.lookupPath(path, { follow: true }).path,
    chmod: (path, mode) => raw.chmod(path, mode),
    touch: (path, mtime) => raw.utime(path, mtime, mtime),
  };
}

/** Repeats what a child did to its copy. Permissions were checked there, as they stood when the file was opened. */
export function applyEdit(files: FileSystem, edit: FileEdit): void {
  const { raw } = files;
  const { path } = edit;
  const { ignorePermissions } = raw;
  raw.ignorePermissions = true;
  try {
    if (edit.type === "make" && !files.find(path)) raw.mknod(path, edit.mode, 0);
    else if (edit.type === "link") raw.symlink(edit.target, path);
    else if (edit.type === "remove") fileCalls(files).remove(path);
    else if (edit.type === "rename") raw.rename(path, edit.to);
    else if (edit.type === "write" && edit.append) write(files, path, "a", edit.bytes);
    else if (edit.type === "write") write(files, path, O_WRONLY, edit.bytes, edit.position);
    else if (edit.type === "set") {
      const { node } = raw.lookupPath(path, { follow: false });
      node.node_ops.setattr(node, edit.attributes);
    }
  } finally {
    raw.ignorePermissions = ignorePermissions;
  }
}

function write({ raw }: FileSystem, path: string, flags: string | number, bytes: Uint8Array, position?: number): void {
  const stream = raw.open(path, flags);
  try {
    raw.write(stream, bytes, 0, bytes.length, position);
  } finally {
    raw.close(stream);
  }
}
