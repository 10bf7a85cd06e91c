import type { Guard } from "../async/guard.js";
import { workspaceSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import type { FileInfo, Files } from "../protocol/files.js";
import { normalizePath } from "../protocol/paths.js";
import { validate } from "../protocol/validate.js";
import type { FileRecord } from "../storage/records.js";
import type { Workspaces } from "../storage/workspaces.js";

/** Up to this size, a copy is quicker to make than a Blob. */
const COPIED_BYTES = 2 ** 18;

export function filesHandle(workspaces: Workspaces, guard: Guard, name: string): Files {
  const workspace = validate(workspaceSchema, name, "workspace");

  async function open(path: string): Promise<Blob> {
    const record = await workspaces.get(workspace, normalizePath(path));
    if (record?.type === "file") return record.data;
    throw record
      ? new SandboxError("FILE_NOT_FOUND", `${JSON.stringify(path)} is a folder, not a file`)
      : notFound(path);
  }

  return {
    write: (path, data) => guard(() => workspaces.write(workspace, entryPath(path), contentsOf(data))),
    read: (path) => guard(async () => new Uint8Array(await (await open(path)).arrayBuffer())),
    readText: (path) => guard(async () => (await open(path)).text()),
    readBlob: (path) => guard(() => open(path)),
    list: (folder = "") =>
      guard(async () => {
        const path = normalizePath(folder);
        const record = path === "" ? undefined : await workspaces.get(workspace, path);
        if (path !== "" && !record) throw notFound(folder);
        return (record?.type === "file" ? [record] : await workspaces.list(workspace, path)).map(infoOf);
      }),
    makeFolder: (path) => guard(() => workspaces.write(workspace, entryPath(path))),
    move: (from, to) => guard(() => workspaces.move(workspace, entryPath(from), entryPath(to))),
    remove: (path) =>
      guard(async () => {
        if (!(await workspaces.remove(workspace, entryPath(path)))) throw notFound(path);
      }),
  };
}

function entryPath(path: string): string {
  const normalized = normalizePath(path);
  if (normalized === "")
    throw new SandboxError("PATH_NOT_ALLOWED", `The path ${JSON.stringify(path)} is the workspace itself`);
  return normalized;
}

/** What the caller does to its bytes afterwards does not change these. */
function contentsOf(data: unknown): BlobPart {
  // By tag, since `instanceof` fails for a Blob from another frame.
  const isBlob = /^\[object (Blob|File)\]$/.test(Object.prototype.toString.call(data));
  if (typeof data === "string" || isBlob) return data as BlobPart;
  if (ArrayBuffer.isView(data)) {
    const bytes = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    return bytes.length > COPIED_BYTES ? new Blob([bytes]) : bytes.slice();
  }
  throw new SandboxError("INVALID_PARAMS", "data: expected a string, a Uint8Array or a Blob");
}

function infoOf(record: FileRecord): FileInfo {
  const size = record.type === "file" ? record.data.size : 0;
  return { path: record.path, type: record.type, size, modifiedAt: new Date(record.modifiedAt).toISOString() };
}

function notFound(path: string): SandboxError {
  return new SandboxError("FILE_NOT_FOUND", `File not found: ${path}`);
}
