// `Context.exec`: one command in a shell that starts where the last one ended.

import { messageOf } from "../../src/protocol/errors.js";
import type { ExecTask } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import type { Shell } from "../shared/engine.js";
import type { HostLink } from "../shared/host-link.js";
import type { Outputs } from "../shared/outputs.js";
import type { StopReason } from "../shared/stop-flag.js";
import type { StandardHandles } from "./calls.js";
import { isFolderAt } from "./files.js";
import type { OperatingSystem, SessionCall } from "./operating-system.js";
import type { ShellSession } from "./process.js";
import { DEFAULT_PATH } from "./resolve.js";
import { shellStatus } from "./signals.js";
import { askingHandle, handleWith, newHandle, printerTo } from "./streams.js";

const CANNOT_RUN = 126;

const FIRST_SESSION: ShellSession = {
  cwd: "/workspace",
  env: { HOME: "/workspace", PATH: DEFAULT_PATH, LANG: "C.UTF-8", USER: "user" },
  jobs: [],
};

const STOPPED = {
  timeout: { name: "TimeoutError", message: "The command took too long and was stopped" },
  interrupt: { name: "InterruptError", message: "The command was interrupted" },
};

/** For each call, by its origin: whether what it and its jobs print belongs in the result of the call under way. */
const audiences = new WeakMap<object, { isListening(): boolean }>();

/** Fetches what a command will look for, before it starts. */
type Prepare = (command: string) => Promise<void>;

export function shellOf(system: OperatingSystem, output: Outputs, host: HostLink, prepare?: Prepare): Shell {
  return { exec: (task, runId) => exec(system, output, host, task, runId, prepare), commands: () => system.commands };
}

function exec(
  system: OperatingSystem,
  output: Outputs,
  host: HostLink,
  task: ExecTask,
  runId: number,
  prepare?: Prepare,
): ReturnType<Shell["exec"]> {
  const { direct, table } = system;
  const warn = (message: string) => output.write("stderr", `bash: ${message}\n`, runId);
  let session = task.sessionJson ? (JSON.parse(task.sessionJson) as ShellSession) : FIRST_SESSION;
  const stopping = new AbortController();
  let abortReason: StopReason | undefined;
  // A job that outlives the command must not ask the caller of a later run.
  let isOver = false;
  const call: SessionCall = {
    // Those of an earlier worker are gone.
    jobs: session.jobs.filter(({ pid }) => table.knows(pid)),
    onEnd(ended) {
      if (JSON.stringify(ended).length <= limits.shellSessionChars) session = ended;
      else warn(`the exported variables are too large to keep, at over ${limits.shellSessionChars} characters`);
    },
    onWait(origin) {
      const earlier = audiences.get(origin as object);
      if (earlier && !isOver) earlier.isListening = isListening;
    },
  };
  const isListening = () => !isOver;
  const audience = { isListening };
  audiences.set(call, audience);
  const printer: Pick<Outputs, "write"> = {
    write: (name, text) => output[audience.isListening() ? "write" : "writeAside"](name, text, runId),
  };

  async function run(): Promise<number> {
    if (!isFolderAt(system.files, session.cwd)) {
      warn(`${session.cwd} is gone, so the command was not run. The next one starts in ${FIRST_SESSION.cwd}`);
      session = { ...session, cwd: FIRST_SESSION.cwd };
      return 1;
    }
    // A stop waits for no download.
    const stop = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve));
    if (prepare) await Promise.race([prepare(task.command), stop]);
    if (abortReason) return CANNOT_RUN;
    const ask = async () => (isOver ? null : host.request({ kind: "input", prompt: "" }));
    const input = host.interactive && !task.stdin ? askingHandle(direct, ask) : handleWith(direct, task.stdin);
    const stdio: StandardHandles = [input, newHandle(), newHandle()];
    direct.lend(stdio[1], printerTo(printer, "stdout", runId));
    direct.lend(stdio[2], printerTo(printer, "stderr", runId));
    const { cwd, env } = session;
    const { pid, started } = system.spawn(
      { argv: ["/bin/bash", "-c", task.command], cwd, env, stdio },
      undefined,
      call,
    );
    for (const handle of stdio) direct.tell("close", handle);
    await Promise.race([started, stop]);
    const status = (await direct.ask("wait", pid, null)) as number;
    isOver = true;
    if (table.count > 0) system.noteJobsLeft();
    return shellStatus(status);
  }

  const exitCode = run().catch((error) => {
    if (!abortReason) warn(messageOf(error));
    return CANNOT_RUN;
  });
  return {
    outcome: exitCode.then((code) => ({
      ...(abortReason && stopped(abortReason)),
      shell: { exitCode: code, sessionJson: JSON.stringify(session) },
    })),
    stop(reason) {
      abortReason = reason;
      stopping.abort();
      table.killAll(({ origin }) => origin === call);
    },
  };
}

function stopped(abortReason: StopReason) {
  const { name, message } = STOPPED[abortReason];
  return { abortReason, error: { name, message, traceback: `${name}: ${message}` } };
}
