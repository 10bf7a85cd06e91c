import type { Services } from "../../shared/engine.js";
import type { Command } from "../../system/calls.js";
import type { Interpreter } from "../interpreter.js";
import { Descriptors } from "./descriptors.js";
import { guestCalls } from "./guest-calls.js";
import { OperatingSystem, type Origin } from "./operating-system.js";
import { CONTEXT_PID } from "./process-table.js";

/** Makes the context's Python the first process of a new system. Until it makes a system call, there is none. */
export function startSystem(python: Interpreter, { host, output }: Services, origin: Origin): OperatingSystem {
  const { pyodide } = python;
  const pips = new Map<number, Command>();
  const operatingSystem = new OperatingSystem({
    pyodide,
    origin,
    host,
    startPip(pid, command) {
      pips.set(pid, command);
      try {
        pyodide.import<"start">("_sandtab.magics.pip_process").start(pid, JSON.stringify(command));
      } catch {
        table.end(pid, 1); // A stop came as it was starting.
      }
    },
  });
  const { table, direct: system } = operatingSystem;

  python.onSystemCall = guestCalls(
    { python, system, descriptors: new Descriptors(pyodide.files, system, output), base: origin.base },
    {
      childCount: () => table.count,
      allEnded: () => table.waits.until(CONTEXT_PID, () => table.count === 0 || undefined, null),
      killAll: () => table.killAll(),
      finishPip(pid: number, stdout: string, stderr: string) {
        const [, out = "", err = ""] = pips.get(pid)?.stdio ?? [];
        pips.delete(pid);
        try {
          system.tell("write", out, new TextEncoder().encode(stdout));
          system.tell("write", err, new TextEncoder().encode(stderr));
        } finally {
          table.end(pid, stderr === "" ? 0 : 1);
        }
      },
    },
  );
  return operatingSystem;
}
