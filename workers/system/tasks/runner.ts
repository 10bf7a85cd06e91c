// Runs the commands that the system sends, one at a time, each with all the processes that it starts.

import type { ReleaseAnswer } from "../../../src/protocol/npm.js";
import { type Family, NODE_NAMES } from "../../programs/catalog.js";
import { type CallName, type Launch, NULL_HANDLE, type Order, PID_STEP, type System } from "../calls.js";
import { Failure, isSystemError } from "../errors.js";
import type { FileCalls } from "../files.js";
import type { Job, Process, Program, ShellSession } from "../process.js";
import { resolve } from "../resolve.js";
import { type Channel, Device, type Promised } from "./channels.js";
import { Bridge, HandleChannel } from "./handles.js";
import type { Birth, TaskHost } from "./host.js";
import type { Task } from "./task.js";
import { Tasks } from "./tasks.js";

const FILE_CALLS = `openFile readFile writeFile fileSize closeFile stat list makeFolder remove rename symlink readlink
  realpath chmod truncate touch`.split(/\s+/) as CallName[];

const [CANNOT_RUN, NOT_FOUND] = [126, 127];

/** What a family's script gives. Only the shell's has `runInSession`. */
export interface FamilyExports {
  programs: Record<string, Program>;
  runInSession(process: Process, script: string, jobs: Job[], onEnd: (session: ShellSession) => void): Promise<number>;
}

/** What differs between a worker of its own and the context's. */
export interface Setting extends Pick<TaskHost, "after" | "nextTurn"> {
  load(family: Family): Promise<FamilyExports>;
  /** Throws, with this reason, where nothing outside the worker can be waited for. */
  checkCanWait?(reason: string): void;
  /** Told why a command's own program could not be started. */
  onUnstartable?(error: Error): void;
}

/** Gives the function that carries out the system's orders. */
export function createRunner(system: System, setting: Setting): (order: Order) => void {
  const bridges = new Map<number, Bridge>();
  const sessions = new Map<number, ShellSession>();
  let nextPid = 0;
  let openBridges = 0;

  function restIfDone(): void {
    if (tasks.count === 0 && openBridges === 0) system.tell("rest");
  }

  async function startWorker({ channels, ...birth }: Birth): Promise<number> {
    const [name = ""] = birth.argv;
    setting.checkCanWait?.(`${NODE_NAMES.includes(name) ? "Node" : "Python"} runs in another worker`);
    const standard = [0, 1, 2].map((fd) => channels.get(fd) ?? new Device()) as [Channel, Channel, Channel];
    const bridge = new Bridge(system, standard, name);
    const started = system.ask("spawn", { ...birth, stdio: bridge.stdio });
    bridge.closeChildsEnds();
    openBridges++;
    void bridge.finished.then(() => --openBridges === 0 && restIfDone());
    const pid = await started;
    bridges.set(pid, bridge);
    return pid;
  }

  const files = FILE_CALLS.map((name) => [name, async (...args: never) => system.ask(name, ...args)]);
  const tasks = new Tasks({
    after: setting.after,
    nextTurn: setting.nextTurn,
    files: Object.fromEntries(files) as Promised<FileCalls>,
    load: async (family) => (await setting.load(family)).programs,
    // Where Python cannot run, its commands do not exist.
    hasConsoleScript: async (name) => !setting.checkCanWait && system.ask("hasConsoleScript", name),
    startWorker,
    enter(parentPid, argv) {
      nextPid += PID_STEP;
      system.tell("enter", nextPid, parentPid, argv);
      return nextPid;
    },
    leave(pid, status) {
      system.tell("leave", pid, status, sessions.get(pid));
      sessions.delete(pid);
      restIfDone();
    },
    async wait(pid) {
      const status = (await system.ask("wait", pid, null)) as number;
      const bridge = bridges.get(pid);
      bridges.delete(pid);
      return bridge ? bridge.conclude(status) : status;
    },
    kill: async (pid, signal) => system.ask("kill", pid, signal),
    processes: async () => system.ask("processes"),
    async claimDatabase(path, pid) {
      setting.checkCanWait?.("The right to write a database comes from the page");
      return system.ask("claimDatabase", path, pid);
    },
    fetchRelease: async (spec, via) => (await system.ask("request", { kind: "release", spec, via })) as ReleaseAnswer,
    releaseDatabase: (path, pid) => system.tell("releaseDatabase", path, pid),
  });

  /** The first process of a command becomes the program that it names. */
  async function becomeProgram(task: Task, { argv, env, jobs }: Launch): Promise<number> {
    if (jobs) {
      const { runInSession } = await task.call(() => setting.load("shell"));
      const script = task.args.splice(0).at(-1) as string;
      return runInSession(task, script, jobs, (session) => sessions.set(task.pid, session));
    }
    const found = await resolve(task.finder, argv, env).catch((error) => {
      setting.onUnstartable?.(error);
      throw new Failure(error.message, isSystemError(error, "ENOENT") ? NOT_FOUND : CANNOT_RUN);
    });
    const { family } = found;
    if (!family) return task.wait(await task.spawn({ argv }));
    const { programs } = await task.call(() => setting.load(family));
    [task.name = "", ...task.args] = found.argv;
    return (programs[task.name] as Program)(task);
  }

  function launch(command: Launch): void {
    const { pid, parentPid = 0, argv, cwd, env, stdio, ignoredSignals = [] } = command;
    const byHandle = new Map(
      stdio.map((handle) => [handle, handle === NULL_HANDLE ? new Device() : new HandleChannel(system, handle)]),
    );
    const channels = new Map(stdio.map((handle, fd) => [fd, byHandle.get(handle) as Channel]));
    nextPid = command.nextPid;
    const birth = { parentPid, argv, cwd, env, channels, ignoredSignals };
    tasks.start(birth, (task) => becomeProgram(task as Task, command), pid);
  }

  return (order) => ("launch" in order ? launch(order.launch) : tasks.signal(order.pid, order.signal));
}
