import type { Guard } from "../async/guard.js";
import { SandboxError } from "../protocol/errors.js";
import { asBlob, type FileContent, type FileData } from "../protocol/file-data.js";
import type { FileInfo, Files } from "../protocol/files.js";
import { normalizePath, refusePath } from "../protocol/paths.js";
import type { FileRecord } from "../storage/records.js";
import { sizeOfRecord } from "../storage/workspace-edit.js";
import type { Workspaces } from "../storage/workspaces.js";

/** Up to this size, a copy is quicker to make than a Blob. */
const COPIED_BYTES = 2 ** 18;

/** `locate` gives the workspace at each call. `writer` is the context whose handle this is. */
export function filesHandle(
  workspaces: Workspaces,
  guard: Guard,
  locate: () => string | Promise<string>,
  writer?: string,
): Files {
  function within<T>(work: (workspace: string) => Promise<T>): Promise<T> {
    return guard(() => {
      const workspace = locate();
      return typeof workspace === "string" ? work(workspace) : workspace.then(work);
    });
  }

  async function open(workspace: string, path: string): Promise<FileData> {
    const record = await workspaces.get(workspace, normalizePath(path));
    if (record?.type === "file") return record.data;
    throw record
      ? new SandboxError("FILE_NOT_FOUND", `${JSON.stringify(path)} is a folder, not a file`)
      : notFound(path);
  }

  return {
    write: (path, data) =>
      guard(() => {
        const [entry, contents] = [entryPath(path), contentsOf(data)];
        return within((workspace) => workspaces.write(workspace, entry, contents, writer));
      }),
    read: (path) =>
      within(async (workspace) => new Uint8Array(await new Response(await open(workspace, path)).arrayBuffer())),
    readText: (path) => within(async (workspace) => new Response(await open(workspace, path)).text()),
    readBlob: (path) => within(async (workspace) => asBlob(await open(workspace, path))),
    list: (folder = "") =>
      within(async (workspace) => {
        const path = normalizePath(folder);
        const record = path === "" ? undefined : await workspaces.get(workspace, path);
        if (path !== "" && !record) throw notFound(folder);
        return (record?.type === "file" ? [record] : await workspaces.list(workspace, path)).map(infoOf);
      }),
    makeFolder: (path) => within((workspace) => workspaces.write(workspace, entryPath(path), undefined, writer)),
    move: (from, to) => within((workspace) => workspaces.move(workspace, entryPath(from), entryPath(to))),
    remove: (path) =>
      within(async (workspace) => {
        if (!(await workspaces.remove(workspace, entryPath(path)))) throw notFound(path);
      }),
  };
}

export function entryPath(path: string): string {
  const normalized = normalizePath(path);
  if (normalized === "") throw refusePath(path, "is the workspace itself", "workspaceItself");
  return normalized;
}

/** What the caller does to its bytes afterwards does not change these. */
function contentsOf(data: unknown): FileContent {
  // By tag, since `instanceof` fails for a Blob from another frame.
  const isBlob = /^\[object (Blob|File)\]$/.test(Object.prototype.toString.call(data));
  if (typeof data === "string" || isBlob) return data as FileContent;
  if (ArrayBuffer.isView(data)) {
    const bytes = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    return bytes.length > COPIED_BYTES ? new Blob([bytes]) : bytes.slice();
  }
  throw new SandboxError("INVALID_PARAMS", "data: expected a string, a Uint8Array or a Blob");
}

export function infoOf(record: FileRecord): FileInfo {
  const size = sizeOfRecord(record);
  return { path: record.path, type: record.type, size, modifiedAt: new Date(record.modifiedAt).toISOString() };
}

function notFound(path: string): SandboxError {
  return new SandboxError("FILE_NOT_FOUND", `File not found: ${path}`);
}
