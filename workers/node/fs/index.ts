// The module "fs". Each call is written once, synchronously, and its other two forms are made from that.

import { withCallback, withPromise } from "../conventions.js";
import { unavailable } from "../errors.js";
import { Buffer } from "../modules/buffer.js";
import readline from "../modules/readline.js";
import { consumers } from "../modules/stream.js";
import { nextTurn } from "../ticks.js";
import { fileCalls, OPEN_FLAGS, type Options } from "./open-files.js";
import { locate, R_OK, W_OK, X_OK } from "./places.js";
import { Dirent, Stats } from "./stats.js";
import { createReadStream, createWriteStream, ReadStream, WriteStream } from "./streams.js";
import { COPYFILE_EXCL, treeCalls } from "./tree.js";

type Call = (...args: never[]) => unknown;

const calls: Record<string, Call> = {
  ...fileCalls,
  ...treeCalls,
  ...unavailable("fs", "link chown", "the workspace has no hard links or owners"),
  ...unavailable("fs", "glob", "use readdir, which takes { recursive: true }"),
  opendir: (path: unknown, options?: { recursive?: boolean }) =>
    openFolder(path, treeCalls.readdir(path, { ...options, withFileTypes: true })),
};
const constants = { F_OK: 0, X_OK, W_OK, R_OK, COPYFILE_EXCL, ...OPEN_FLAGS };

function inForm(form: (call: Call) => unknown, suffix = ""): object {
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name + suffix, form(call)]));
}

/** What `opendir` gives. It lists the folder as it was then. */
function openFolder(path: unknown, entries: unknown[]) {
  const rest = entries.values();
  const readSync = () => rest.next().value ?? null;
  const closeSync = () => {};
  const inEitherForm = (call: Call) => (callback?: () => void) =>
    callback ? withCallback(call)(callback) : withPromise(call)();
  return {
    ...{ path, readSync, closeSync, read: inEitherForm(readSync), close: inEitherForm(closeSync) },
    async *[Symbol.asyncIterator]() {
      for (let entry = readSync(); entry; entry = readSync()) yield entry;
    },
  };
}

function existsSync(path: unknown): boolean {
  try {
    return locate(path, "access").entry !== undefined;
  } catch {
    return false;
  }
}

/** `read` and `write` also give their callback the buffer. */
function passingBuffer(call: Call) {
  return (fd: number, buffer: unknown, ...rest: unknown[]) => {
    const callback = rest.pop() as (...results: unknown[]) => void;
    withCallback(call)(fd, buffer, ...rest, (error: unknown, count: number) => callback(error, count, buffer));
  };
}

function fileHandle(fd: number) {
  const close = async () => {
    if (handle.fd >= 0) fileCalls.close(fd);
    handle.fd = -1;
  };
  const handle = {
    fd,
    close,
    [Symbol.asyncDispose]: close,
    read: async (buffer: Uint8Array = Buffer.alloc(16_384), ...range: unknown[]) => ({
      bytesRead: fileCalls.read(fd, buffer, ...range),
      buffer,
    }),
    write: async (buffer: unknown, ...rest: unknown[]) => ({
      bytesWritten: fileCalls.write(fd, buffer, ...rest),
      buffer,
    }),
    readFile: async (options?: Options) => fileCalls.readFile(fd, options),
    writeFile: async (data: unknown, options?: Options) => fileCalls.writeFile(fd, data, options),
    appendFile: async (data: unknown, options?: Options) => fileCalls.appendFile(fd, data, options),
    truncate: async (size?: number) => fileCalls.truncate(fd, size),
    stat: async () => fileCalls.fstat(fd),
    sync: async () => fileCalls.fsync(fd),
    createReadStream: (options?: object) => createReadStream(undefined, { ...options, fd, autoClose: false }),
    createWriteStream: (options?: object) => createWriteStream(undefined, { ...options, fd, autoClose: false }),
    readLines: () => readline.createInterface({ input: createReadStream(undefined, { fd, autoClose: false }) }),
  };
  return handle;
}

const promises = {
  ...inForm(withPromise),
  open: withPromise((path: unknown, flags?: string, mode?: number) => fileHandle(fileCalls.open(path, flags, mode))),
  async writeFile(path: unknown, data: unknown, options?: Options): Promise<void> {
    const isChunks = Array.isArray(data) || Symbol.asyncIterator in Object(data);
    const contents = isChunks ? await consumers.buffer(data as AsyncIterable<string>) : data;
    await withPromise(fileCalls.writeFile)(path, contents, options);
  },
  constants,
};

const fs = {
  ...inForm((call) => call, "Sync"),
  ...inForm(withCallback),
  ...unavailable("fs", "watch watchFile", "the workspace reports no changes to a context"),
  read: passingBuffer(fileCalls.read),
  write: passingBuffer(fileCalls.write),
  close: (fd: number, callback = () => {}) => withCallback(fileCalls.close)(fd, callback),
  exists: (path: unknown, callback: (exists: boolean) => void) => nextTurn(callback, existsSync(path)),
  existsSync,
  createReadStream,
  createWriteStream,
  ReadStream,
  WriteStream,
  Dirent,
  Stats,
  ...{ F_OK: 0, R_OK, W_OK, X_OK },
  constants,
  promises,
};
for (const name of ["realpath", "realpathSync"]) Reflect.get(fs, name).native = Reflect.get(fs, name);

export default fs;
