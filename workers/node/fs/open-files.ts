// The synchronous calls that read and write a file's contents, by path or by descriptor.

import { limits } from "../../../src/protocol/limits.js";
import type { FileEntry, FileMirror } from "../../javascript/files.js";
import { bytesOf } from "../conventions.js";
import { coded } from "../errors.js";
import { mirror } from "../lent.js";
import { Buffer } from "../modules/buffer.js";
import { readInput, stderr, stdout } from "../stdio.js";
import { checkAccess, checkParent, checkWritable, locate, type Place, R_OK, systemError, W_OK } from "./places.js";
import { Stats } from "./stats.js";

export type Options = string | null | { encoding?: string | null; flag?: string | number; mode?: number | string };

export const OPEN_FLAGS = {
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
};
const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = OPEN_FLAGS;

const DEVICES: Record<string, number> = { "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2 };
export const UMASK = 0o22;
const OUTPUTS = [undefined, stdout, stderr];

class OpenFile {
  position = 0;
  readonly #place: Place;
  readonly #flags: number;
  /** It stays the same file if it is moved or removed while open. */
  readonly entry: FileEntry;

  constructor(given: unknown, flags: string | number, mode?: number | string) {
    const place = locate(given, "open");
    const { entry, path, volume } = place;
    this.#place = place;
    this.#flags = parseFlags(flags);
    if (entry?.type === "folder") throw place.error("EISDIR");
    if (!entry && !this.#has(O_CREAT)) throw place.error(place.fault ?? "ENOENT");
    if (entry && this.#has(O_EXCL)) throw place.error("EEXIST");
    if (this.#has(O_WRONLY | O_RDWR | O_CREAT)) checkParent(place);
    checkAccess(place, this.#has(O_RDWR) ? R_OK | W_OK : this.#has(O_WRONLY) ? W_OK : R_OK);
    if (this.#has(O_TRUNC)) this.entry = volume.putFile(path, new Uint8Array());
    else this.entry = (entry as FileEntry | undefined) ?? volume.putFile(path);
    if (!entry && mode !== undefined) volume.setMode(this.entry, parseMode(mode) & ~UMASK);
  }

  /** Without a position it reads from the file's own, and moves that on. */
  read(length: number, position?: number): Uint8Array {
    if (this.#has(O_WRONLY)) throw systemError("EBADF", "read");
    const start = position ?? this.position;
    const bytes = this.entry.contents.bytes(start, start + length);
    if (position === undefined) this.position += bytes.length;
    return bytes;
  }

  write(bytes: Uint8Array, position?: number): void {
    const appends = this.#has(O_APPEND);
    const start = appends ? this.entry.contents.size : (position ?? this.position);
    this.#checkChange(start + bytes.length);
    this.#volume.write(this.entry, bytes, appends ? undefined : start);
    if (position === undefined) this.position = start + bytes.length;
  }

  resize(size: number): void {
    this.#checkChange(size);
    this.#volume.resize(this.entry, size);
  }

  /** It may have been moved into the workspace from /tmp since it was opened. */
  get #volume(): FileMirror {
    return mirror.entries.get(this.entry.path) === this.entry ? mirror : this.#place.volume;
  }

  #checkChange(size: number): void {
    if (!this.#has(O_WRONLY | O_RDWR)) throw systemError("EBADF", "write");
    checkWritable(this.#place);
    if (size <= limits.fileBytes) return;
    throw systemError("EFBIG", `over ${limits.fileBytes / 2 ** 20} MB, write`, this.entry.path);
  }

  #has(flags: number): boolean {
    return (this.#flags & flags) !== 0;
  }
}

export function parseMode(mode: number | string): number {
  return typeof mode === "string" ? Number.parseInt(mode, 8) : mode;
}

function parseFlags(flags: string | number): number {
  if (typeof flags === "number") return flags;
  if (!/^[rwa][xs]?\+?$/.test(flags))
    throw coded("ERR_INVALID_ARG_VALUE", `The flags '${flags}' are invalid`, TypeError);
  const access = flags.includes("+") ? O_RDWR : flags.startsWith("r") ? 0 : O_WRONLY;
  const creation = flags.startsWith("r") ? 0 : O_CREAT | (flags.startsWith("w") ? O_TRUNC : O_APPEND);
  return access | creation | (flags.includes("x") ? O_EXCL : 0);
}

const descriptors = new Map<number, OpenFile>();
/** It starts anywhere, so that a number which was saved before a reload does not name another file. */
let lastDescriptor = 2 + Math.floor(Math.random() * 2 ** 24);
/** What `read(0)` has taken from stdin and not yet given out. */
let unreadInput: Uint8Array = new Uint8Array();

export function hasOpenFiles(): boolean {
  return descriptors.size > 0;
}

function described(fd: number, syscall: string): OpenFile {
  const file = descriptors.get(fd);
  if (!file) throw systemError("EBADF", syscall);
  return file;
}

const deviceOf = (file: unknown) => (typeof file === "string" && Object.hasOwn(DEVICES, file) ? DEVICES[file] : file);
const optionsOf = (options?: Options) => (typeof options === "string" ? { encoding: options } : (options ?? {}));
const placeOf = (position: unknown) => (position === null || Number(position ?? -1) < 0 ? undefined : Number(position));

function opened(file: unknown, flags: string | number, syscall: string): OpenFile {
  return typeof file === "number" ? described(file, syscall) : new OpenFile(file, flags);
}

function open(path: unknown, flags?: string | number | null, mode?: number | string): number {
  const device = deviceOf(path);
  if (typeof device === "number") return device;
  const file = new OpenFile(path, flags ?? "r", mode ?? undefined);
  descriptors.set(++lastDescriptor, file);
  return lastDescriptor;
}

function close(fd: number): void {
  if (fd > 2 && !descriptors.delete(fd)) throw systemError("EBADF", "close");
}

type Range = { offset?: number; length?: number; position?: unknown };

/** Node takes a range as three arguments or as one. */
function rangeOf(data: unknown, [first, second, third]: unknown[]): [Uint8Array, position: number | undefined] {
  const given = Object(first) === first ? first : { offset: first, length: second, position: third };
  const { offset, length, position } = given as Range;
  const rest = bytesOf(data).subarray(offset ?? 0);
  return [rest.subarray(0, length ?? rest.length), placeOf(position)];
}

function read(fd: number, buffer: Uint8Array, ...range: unknown[]): number {
  const [target, position] = rangeOf(buffer, range);
  if (fd === 0 && unreadInput.length === 0) unreadInput = readInput(false);
  const bytes = fd === 0 ? unreadInput.subarray(0, target.length) : described(fd, "read").read(target.length, position);
  if (fd === 0) unreadInput = unreadInput.subarray(bytes.length);
  target.set(bytes);
  return bytes.length;
}

function write(fd: number, data: unknown, ...rest: unknown[]): number {
  const [bytes, position] =
    typeof data === "string" ? [bytesOf(data, rest[1] as string), placeOf(rest[0])] : rangeOf(data, rest);
  if (!OUTPUTS[fd]?.write(bytes)) described(fd, "write").write(bytes, position);
  return bytes.length;
}

function readFile(file: unknown, options?: Options): Buffer | string {
  const { encoding, flag = "r" } = optionsOf(options);
  const bytes = deviceOf(file) === 0 ? readInput(true) : opened(file, flag, "read").read(Infinity);
  if (/^utf-?8$/i.test(encoding ?? "")) return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return encoding ? Buffer.from(bytes).toString(encoding as never) : Buffer.from(bytes);
}

function writeFile(file: unknown, data: unknown, options?: Options): void {
  const { encoding, flag = "w", mode } = optionsOf(options);
  const bytes = bytesOf(data, encoding);
  const device = deviceOf(file);
  if (typeof device === "number") write(device, bytes);
  else if (file !== "/dev/null") new OpenFile(file, flag, mode).write(bytes);
}

function truncate(file: unknown, size = 0): void {
  opened(file, "r+", "ftruncate").resize(Math.max(0, size));
}

export const fileCalls = {
  open,
  close,
  read,
  write,
  readFile,
  writeFile,
  appendFile: (file: unknown, data: unknown, options?: Options) =>
    writeFile(file, data, { flag: "a", ...optionsOf(options) }),
  truncate,
  ftruncate: truncate,
  fstat: (fd: number) => new Stats(described(fd, "fstat").entry),
  fsync: (fd: number) => void described(fd, "fsync"),
};
