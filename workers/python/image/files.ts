import type { Wheel } from "../../../src/protocol/packages.js";
import { Archive, Member, type Placement } from "../files/archive.js";
import { WORKSPACE } from "../files/workspace.js";
import { listOpenFiles, type OpenFile, reopen } from "../pyodide/descriptors.js";
import { FILE, type FileSystem, FOLDER, LINK, O_APPEND } from "../pyodide/file-system.js";
import { STANDARD_LIBRARY } from "../pyodide/pyodide.js";
import type { FileNode } from "../pyodide/types.js";

/** These paths are left out of images, since every worker sets them up for itself. */
const NOT_SAVED = [WORKSPACE, STANDARD_LIBRARY, "/proc", "/dev"];

const ACCESS_MODE = 3;
/** The bits that the usual umask takes away, in which the modes of ordinary files differ. */
const OTHERS_WRITE = 0o022;

type Attachment = [offset: number, size: number];
type Content = { folder: Entry[] } | { link: string } | { bytes: Attachment } | { wheel: number; at: Placement };
type Entry = [name: string, mode: number, mtime: number, content: Content];

export interface SavedFiles {
  /** The sha256 of each wheel that entries point into. */
  wheels: string[];
  root: Entry[];
  /** The symbolic links in the workspace, which the host does not store: their paths and targets. */
  links: [string, string][];
  /** Nor does it store modes. These are the unusual ones, by their paths. */
  modes: [string, number][];
  open: OpenFile[];
  /** The contents of files that are deleted but still open, by inode. */
  unlinked: Record<number, Attachment>;
  cwd: string;
  nextInode: number;
}

/** The file system outside the workspace, and what is open anywhere. */
export function saveFiles(files: FileSystem): { saved: SavedFiles; attachments: Uint8Array[] } {
  const skipped = new Set(NOT_SAVED.map((path) => files.find(path)));
  const wheels: string[] = [];
  const attachments: Uint8Array[] = [];
  let attached = 0;

  function attach(node: FileNode): Attachment {
    attachments.push(files.bytesOf(node));
    attached += node.usedBytes;
    return [attached - node.usedBytes, node.usedBytes];
  }

  function contentOf(node: FileNode): Content {
    if (files.isFolder(node)) return { folder: entriesOf(node) };
    if (node.link !== undefined) return { link: node.link };
    const { source } = node;
    if (!(source instanceof Member && source.archive.sha256)) return { bytes: attach(node) };
    if (!wheels.includes(source.archive.sha256)) wheels.push(source.archive.sha256);
    return { wheel: wheels.indexOf(source.archive.sha256), at: source.placement };
  }

  function entriesOf(folder: FileNode): Entry[] {
    const kept = files.children(folder).filter((node) => !skipped.has(node) && !files.raw.isChrdev(node.mode));
    return kept.map((node) => [node.name, node.mode, node.mtime, contentOf(node)]);
  }

  const [links, modes]: [SavedFiles["links"], SavedFiles["modes"]] = [[], []];
  function noteUnstored(node: FileNode, path: string): void {
    if (node.link !== undefined) links.push([path, node.link]);
    else if (![FILE, FOLDER].includes(node.mode | OTHERS_WRITE)) modes.push([path, node.mode]);
    for (const child of files.children(node)) noteUnstored(child, `${path}/${child.name}`);
  }

  const workspace = files.find(WORKSPACE);
  if (workspace) noteUnstored(workspace, WORKSPACE);
  const unlinked: SavedFiles["unlinked"] = {};
  const open = listOpenFiles(files).map(({ node, ...file }) => {
    if (file.path === undefined && files.raw.isFile(node.mode)) unlinked[file.inode] ??= attach(node);
    return file;
  });
  const { root, currentPath: cwd, nextInode } = files.raw;
  return { saved: { root: entriesOf(root), wheels, links, modes, open, unlinked, cwd, nextInode }, attachments };
}

/** Brings back all but what lies in the workspace, which is left to `rejoinWorkspace`. */
export function restoreFiles(files: FileSystem, saved: SavedFiles, attachments: Uint8Array, wheels: Wheel[]): void {
  const archives = saved.wheels.map((sha256) => {
    const wheel = wheels.find((it) => it.sha256 === sha256);
    if (!wheel) throw new Error("A package that the saved image needs is missing");
    return new Archive(wheel.data, sha256);
  });
  const bytesAt = ([offset, size]: Attachment) => attachments.slice(offset, offset + size);

  function restore(folder: FileNode, entries: Entry[]): void {
    for (const [name, mode, mtime, content] of entries) {
      const node = files.makeChild(folder, name, mode);
      if ("folder" in content) restore(node, content.folder);
      else if ("link" in content) node.link = content.link;
      else if ("bytes" in content) files.fill(node, bytesAt(content.bytes));
      else files.fill(node, new Member(archives[content.wheel] as Archive, content.at));
      node.mtime = mtime;
    }
  }

  files.raw.nextInode = Math.max(files.raw.nextInode, saved.nextInode);
  restore(files.raw.root, saved.root);

  const unlinked = new Map<number, FileNode>();
  for (const [inode, attachment] of Object.entries(saved.unlinked)) {
    const node = files.make(`/${inode}.unlinked`, FILE);
    files.fill(node, bytesAt(attachment));
    files.remove(node);
    unlinked.set(Number(inode), node);
  }
  files.raw.streams.length = 0;
  for (const file of saved.open) {
    reopen(files, file, file.path === undefined ? unlinked.get(file.inode) : files.find(file.path));
  }
}

/**
 * Restores the workspace's links and modes and the working directory, and reopens files in the workspace. Returns the open files
 * that could not be reopened.
 */
export function rejoinWorkspace(files: FileSystem, { links, modes, open, unlinked, cwd }: SavedFiles): OpenFile[] {
  for (const [path, target] of links) {
    const parent = files.find(path.slice(0, path.lastIndexOf("/")));
    if (parent && files.isFolder(parent) && !files.find(path)) files.make(path, LINK).link = target;
  }
  const folder = files.find(cwd);
  if (folder && files.isFolder(folder)) files.raw.currentPath = cwd;
  const lost = open.filter((file) => {
    if (file.path === undefined) return !file.dead && !(file.inode in unlinked);
    const node = files.find(file.path);
    reopen(files, file, node);
    return !node;
  });
  // Last, since a file may have been opened before its mode forbade that.
  for (const [path, mode] of modes) {
    const node = files.find(path);
    if (node && node.mode >> 12 === mode >> 12) node.mode = mode;
  }
  return lost;
}

/** The files that were open in the workspace, as guest/_sandtab/open_files.py takes them. */
export function compareOpenFiles(files: FileSystem, { open }: SavedFiles) {
  return open.flatMap(({ path, fds, flags, position, size, modifiedAt, lock }) => {
    if (!`/${path}`.startsWith(`${WORKSPACE}/`)) return [];
    const node = files.find(path as string);
    const hasChanged = node?.usedBytes !== size || Math.round(node.mtime) !== modifiedAt;
    const writesAtEnd = (flags & ACCESS_MODE) !== 0 && ((flags & O_APPEND) !== 0 || position === size);
    return [[`/${path}`, fds, size, hasChanged, writesAtEnd, lock ?? null]];
  });
}
