// Where a path leads: into the workspace, or into files that only this worker has, which are /tmp and its packages.

import { isWithin, normalizePath, parentOf } from "../../../src/protocol/paths.js";
import { type Entry, permissionsOf } from "../../javascript/files.js";
import type { Spot } from "../../javascript/volumes.js";
import { coded, wrongType } from "../errors.js";
import { beforeEffect, mirror, volumes } from "../lent.js";
import { Buffer } from "../modules/buffer.js";
import { fileURLToPath } from "../modules/url.js";

export interface Place extends Spot {
  /** The error that Node gives for this path and call. */
  error(code: keyof typeof ERRORS): Error;
}

const ERRORS = {
  ENOENT: [2, "no such file or directory"],
  EBADF: [9, "bad file descriptor"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EFBIG: [27, "file too large"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
} as const;

/** The owner's bits of a mode, as `access` names them. */
export const [R_OK, W_OK, X_OK] = [4, 2, 1];

/** A process puts its own in place of a context's. */
export const workingFolder = { get: () => `/workspace/${mirror.folder}`.replace(/\/$/, "") };

export function systemError(code: keyof typeof ERRORS, syscall: string, path?: string): Error {
  const [number, words] = ERRORS[code];
  const error = coded(code, `${code}: ${words}, ${syscall}${path === undefined ? "" : ` '${path}'`}`);
  return Object.assign(error, { errno: -number, syscall }, path !== undefined && { path });
}

export function textOfPath(given: unknown): string {
  if (given instanceof URL) return fileURLToPath(given);
  if (given instanceof Uint8Array) return Buffer.from(given).toString();
  if (typeof given === "string") return given;
  throw wrongType("path", "of type string or an instance of Buffer or URL", given);
}

/** A link in the last name is followed only with `followsLast`. */
export function locate(given: unknown, syscall: string, followsLast = true): Place {
  const text = textOfPath(given);
  const error: Place["error"] = (code) => systemError(code, syscall, text);
  if (text === "") throw error("ENOENT");
  const spot = volumes.follow(
    text.startsWith("/") ? text : `${workingFolder.get()}/${text}`,
    followsLast || text.endsWith("/"),
  );
  if (spot.fault === "ELOOP") throw error("ELOOP");
  // This refuses what no workspace can hold.
  if (!spot.entry) normalizePath(spot.path);
  return { ...spot, error };
}

export function existing(given: unknown, syscall: string, followsLast = true): Place & { entry: Entry } {
  const place = locate(given, syscall, followsLast);
  if (!place.entry) throw place.error(place.fault ?? "ENOENT");
  return { ...place, entry: place.entry };
}

/** `wanted` is a sum of `R_OK` and its like. */
export function checkAccess({ entry, error }: Place, wanted: number): void {
  if (entry && ((permissionsOf(entry) >> 6) & wanted) !== wanted) throw error("EACCES");
}

export function folderAt(given: unknown, syscall: string): Place {
  const place = existing(given, syscall);
  if (place.entry.type !== "folder") throw place.error("ENOTDIR");
  return place;
}

/** Throws unless the guest may change what is at the place. */
export function checkWritable({ volume, path, error }: Place): void {
  if (volume === mirror) beforeEffect();
  else if (!isWithin(path, "tmp")) {
    const refused = error("EACCES");
    refused.message = refused.message.replace("denied", "denied, as only the workspace and /tmp can be written");
    throw refused;
  }
}

/** Throws unless something can be put at the place. */
export function checkParent(place: Place): void {
  checkWritable(place);
  const parent = parentOf(place.path);
  const type = parent === "" ? "folder" : place.volume.typeAt(parent);
  if (type !== "folder") throw place.error(type ? "ENOTDIR" : "ENOENT");
  if (!place.entry) checkAccess({ ...place, entry: place.volume.entries.get(parent) }, W_OK);
}
