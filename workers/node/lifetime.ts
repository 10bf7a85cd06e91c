// The half of `process` that acts on the context: its folder, its streams, and how a run ends.

import EventEmitter from "events";
import type { Owner } from "../javascript/supervisor.js";
import { coded, unavailable } from "./errors.js";
import { folderAt, workingFolder } from "./fs/places.js";
import { loop, mirror, nextTask, supervisor } from "./lent.js";
import { process as base } from "./modules/process.js";
import { renewInput, standardInput, stderr, stdout, whileAsking } from "./stdio.js";
import { finishTests } from "./test/index.js";
import { downloads, putTicksFirst } from "./ticks.js";

export const process = Object.assign(
  Object.setPrototypeOf(base, EventEmitter.prototype) as typeof base & EventEmitter,
  {
    stdout,
    stderr,
    cwd: () => workingFolder.get(),
    chdir(given: string): void {
      const { volume, path } = folderAt(given, "chdir");
      if (volume !== mirror) throw coded("EACCES", `The working folder must be in the workspace, and ${given} is not`);
      mirror.folder = path;
    },
    exit,
    emitWarning(warning: string | Error, type?: string): void {
      stderr.write(
        `${warning instanceof Error ? warning : `${typeof type === "string" ? type : "Warning"}: ${warning}`}\n`,
      );
    },
    ...unavailable("process", "memoryUsage cpuUsage resourceUsage", "a browser does not let a worker measure itself"),
    ...unavailable("process", "kill abort binding dlopen", "a context is not a process of the operating system"),
  },
);
Object.defineProperty(process, "stdin", { get: standardInput, enumerable: true, configurable: true });

/** Ends the run, and leaves the context. */
function exit(code = process.exitCode ?? 0): never {
  process.exitCode = undefined;
  emitExit(Number(code));
  return supervisor.exit(Number(code));
}

function emitExit(code: number): void {
  const listeners = process.rawListeners("exit");
  process.removeAllListeners("exit");
  for (const listener of listeners) listener.call(process, code);
}

/** A cell stands in the working folder, as a script of this name. */
export const cellPath = (): string => `${process.cwd()}/cell`;

/** A cell may give `process` other arguments, which then stay. */
const { argv } = process;

export function beforeCell(): void {
  argv[1] = cellPath();
  process.exitCode = undefined;
  renewInput();
  putTicksFirst();
}

/** Waits for answers, ticks and the callbacks of I/O, and for those that they lead to. */
async function whileOwed(owner: Owner): Promise<void> {
  await whileAsking();
  while (loop.owes(owner) || downloads.size > 0) {
    await Promise.all(downloads);
    while (loop.owes(owner)) await nextTask();
    await supervisor.finish();
    await whileAsking();
  }
}

export async function afterCell(owner: Owner): Promise<void> {
  await whileOwed(owner);
  await finishTests(owner);
  await whileOwed(owner);
  const code = supervisor.resume(owner, Number(process.exitCode ?? 0));
  // Such a run stands for a whole script.
  if (owner.looseEnds) emitExit(code);
  if (Number(process.exitCode ?? 0) !== 0) exit();
}
