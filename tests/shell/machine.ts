// Runs the shell's programs in Node, on a real folder, so that they can be compared with the machine's own.

import * as fs from "node:fs";
import { bundleProgram } from "../../scripts/vite/programs.js";
import { SystemError } from "../../workers/system/errors.js";
import { fileCalls } from "../../workers/system/files.js";
import { signals } from "../../workers/system/signals.js";
import { Channel, Device } from "../../workers/system/tasks/channels.js";
import { Tasks } from "../../workers/system/tasks/tasks.js";
import { decode, encode } from "../../workers/system/text.js";

const raw = (path) => Buffer.from(encode(path));
const infoOf = ({ mode, size, mtimeMs, ino }) => ({ mode, size, mtime: mtimeMs, ino });
const FLAGS = { rw: fs.constants.O_RDWR | fs.constants.O_CREAT };

const hostFiles = {
  open(path, mode) {
    const fd = fs.openSync(raw(path), FLAGS[mode] ?? mode);
    if (fs.fstatSync(fd).isDirectory()) {
      fs.closeSync(fd);
      throw new SystemError("EISDIR");
    }
    return {
      read(position, length) {
        const bytes = new Uint8Array(Math.max(0, Math.min(length, fs.fstatSync(fd).size - position)));
        return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, position));
      },
      write: (bytes, position) => void fs.writeSync(fd, bytes, 0, bytes.length, position),
      size: () => fs.fstatSync(fd).size,
      close: () => fs.closeSync(fd),
    };
  },
  stat: (path, follow) => infoOf((follow ? fs.statSync : fs.lstatSync)(raw(path))),
  list: (path) =>
    fs
      .readdirSync(raw(path), "buffer")
      .sort(Buffer.compare)
      .map((name) => [decode(name), hostFiles.stat(`${path}/${decode(name)}`, false)]),
  makeFolder: (path) => fs.mkdirSync(raw(path)),
  remove: (path) => (fs.lstatSync(raw(path)).isDirectory() ? fs.rmdirSync : fs.unlinkSync)(raw(path)),
  rename: (path, to) => fs.renameSync(raw(path), raw(to)),
  symlink: (target, path) => fs.symlinkSync(raw(target), raw(path)),
  readlink: (path) => decode(fs.readlinkSync(raw(path), "buffer")),
  realpath: (path) => decode(fs.realpathSync.native(raw(path), "buffer")),
  chmod: (path, mode) => fs.chmodSync(raw(path), mode),
  truncate: (path, size) => fs.truncateSync(raw(path), size),
  touch: (path, mtime) => fs.utimesSync(raw(path), mtime / 1000, mtime / 1000),
};

/** The files of this machine, of which only those under `folder` can be changed. */
function filesUnder(folder) {
  const changed = { makeFolder: [0], remove: [0], rename: [0, 1], symlink: [1], chmod: [0], truncate: [0], touch: [0] };
  const isInside = (path) => `${new URL(`file://${escape(path)}`).pathname}/`.startsWith(`${escape(folder)}/`);
  const guarded = Object.entries(fileCalls(hostFiles)).map(([name, call]) => [
    name,
    async (...args) => {
      const targets = name === "openFile" && args[1] !== "r" ? [0] : (changed[name] ?? []);
      if (!targets.every((index) => isInside(args[index]))) throw new SystemError("EROFS");
      try {
        return call(...args);
      } catch (error) {
        throw error.syscall ? new SystemError(error.code) : error;
      }
    },
  ]);
  return Object.fromEntries(guarded);
}

/** These hold WebAssembly, which only the build can bundle. */
const BUILT = ["jq", "pdf", "sqlite"];
const families = new Map();

async function importFamily(family) {
  if (BUILT.includes(family)) return new Function(`return ${(await bundleProgram(family)).source}`)()(globalThis);
  return family === "shell"
    ? import("../../workers/shell/main.ts")
    : import(`../../workers/programs/${family}/main.ts`);
}

async function loadFamily(family) {
  if (!families.has(family)) families.set(family, importFamily(family));
  return (await families.get(family)).programs;
}

class Collector extends Channel {
  kind = "pipe";
  pieces = [];

  async write(bytes) {
    this.pieces.push(bytes);
  }
}

/**
 * Runs one command, and then ends whatever it left running. `program` takes the place of the one that `argv` names.
 * The status is minus the signal if one ended it, as SIGKILL does when the time is up.
 */
export async function runHere(argv, { cwd, env, stdin = "", timeoutMs = 20_000, program, fetchRelease }) {
  const running = new Map();
  const statuses = new Map();
  const writers = new Map();
  let lastPid = 100;
  const tasks = new Tasks({
    files: filesUnder(cwd),
    load: loadFamily,
    fetchRelease,
    hasConsoleScript: async () => false,
    startWorker: () => Promise.reject(new SystemError("ENOENT", "Python and Node need a browser")),
    enter(parentPid, argv) {
      running.set(++lastPid, { pid: lastPid, parentPid, argv, startedAt: Date.now() });
      return lastPid;
    },
    leave(pid, status) {
      running.delete(pid);
      statuses.set(pid, status);
      if (status < 0) for (const it of running.values()) if (it.parentPid === pid) tasks.signal(it.pid, -status);
    },
    wait: async (pid) => statuses.get(pid) ?? -signals.KILL,
    kill: () => Promise.reject(new SystemError("ESRCH")),
    processes: async () => [...running.values()],
    async claimDatabase(path, pid) {
      if (!running.has(writers.get(path))) writers.set(path, pid);
      return writers.get(path) === pid;
    },
    releaseDatabase: (path, pid) => writers.get(path) === pid && writers.delete(path),
    after(ms, callback) {
      const timer = setTimeout(callback, Math.min(ms, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
    nextTurn: () => new Promise(setImmediate),
  });

  const [input, stdout, stderr] = [new Device(() => null, "pipe"), new Collector(), new Collector()];
  input.unread(typeof stdin === "string" ? encode(stdin) : stdin);
  const channels = new Map([input, stdout, stderr].entries());
  let status = null;
  const root = tasks.start({ parentPid: 1, argv, cwd, env, channels, ignoredSignals: [] }, async (process) => {
    status = await process.wait(program ? process.fork({ argv }, program) : await process.spawn({ argv }));
    return 0;
  });
  const timer = setTimeout(() => tasks.signal(root, signals.KILL), timeoutMs);
  const rootStatus = await tasks.wait(root);
  clearTimeout(timer);
  for (const pid of running.keys()) tasks.signal(pid, signals.KILL);
  const textOf = ({ pieces }) => decode(Buffer.concat(pieces));
  return { status: status ?? rootStatus, stdout: textOf(stdout), stderr: textOf(stderr) };
}
