import { expose } from "comlink";
import type { Delivery } from "../../src/protocol/channel.js";
import { messageOf } from "../../src/protocol/errors.js";
import type { ExecTask, KernelCalls, TaskOutcome } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import { Channel } from "./channel.js";
import type { Engine, Services, Shell } from "./engine.js";
import { HostLink } from "./host-link.js";
import { setNetwork } from "./network.js";
import { Outputs } from "./outputs.js";
import { prepareRealm } from "./realm.js";
import { StopFlag } from "./stop-flag.js";
import { Supervision } from "./supervision.js";

/** Completions and previews can reach guest code, such as a `__repr__` that never returns. */
const INSPECT_MS = 2000;

/** A worker's entry point. It serves the engine on the port that the frame sends first. */
export function serve(createEngine: (services: Services) => Engine): void {
  prepareRealm();
  addEventListener(
    "message",
    ({ ports: [port] }) => {
      if (port) expose(createKernel(new Channel(port), createEngine), port);
    },
    { once: true },
  );
}

function createKernel(channel: Channel, createEngine: (services: Services) => Engine): KernelCalls {
  const output = new Outputs(channel);
  const stop = new StopFlag((time) => output.flushIfDue(time));
  const host = new HostLink(channel, output, stop);
  const engine = createEngine({ output, stop, host });
  const supervision = new Supervision(stop, (reason) => {
    if (command) command.stop(reason);
    else if (engine.cancel(reason)) host.abandon();
  });
  let command: ReturnType<Shell["exec"]> | undefined;
  let reportedCommands = "[]";

  async function exec(task: ExecTask, runId: number): Promise<TaskOutcome> {
    try {
      command = (await engine.startShell()).exec(task, runId);
      return await command.outcome;
    } catch (error) {
      const message = messageOf(error);
      return { error: { name: "Error", message, traceback: message }, abortReason: stop.reason ?? "error" };
    } finally {
      command = undefined;
    }
  }

  /** The host says which were ended when it next wakes the context. */
  function reportCommands(): void {
    const lines = engine.shell?.commands().slice(0, limits.namedCommands) ?? [];
    const commands = lines.map((line) => line.slice(0, limits.nameChars));
    if (JSON.stringify(commands) !== reportedCommands) channel.post("commands", commands);
    reportedCommands = JSON.stringify(commands);
  }

  async function deliver({ deliveryId, message, files, signalUrl, timeoutMs }: Delivery): Promise<void> {
    channel.post("started", null);
    host.allowance.earnReply();
    if (files.length > 0) engine.applyFiles(files);
    const outcome = await supervision.over(() => engine.deliver(message), timeoutMs ?? Infinity, signalUrl);
    output.flush();
    channel.post("delivered", { ...outcome, deliveryId, files: takeIdleFiles() });
    channel.flush();
  }

  function takeFiles() {
    return engine.takeFiles().concat(host.databases.takeUnlocked());
  }

  /** Files that are written during a run are that run's to report. */
  function takeIdleFiles() {
    return supervision.isBusy ? [] : takeFiles();
  }

  host.databases.onFiles = (files) => engine.applyFiles(files);
  channel.on("delivery", (delivery) => deliver(delivery).catch((error) => host.fatal(error)));

  return {
    compile: async (core) => engine.compile?.(core),
    boot: (request) => supervision.over(() => engine.boot(request), Infinity),
    open(request) {
      setNetwork(request.network);
      return supervision.over(() => engine.open(request), Infinity);
    },
    async run({ runId, task, signalUrl, timeoutMs, outputChars, stdin, interactive, files }) {
      channel.post("started", null);
      output.beginRun(runId, outputChars);
      if (files.length > 0) engine.applyFiles(files);
      host.stdin = stdin;
      host.interactive = interactive;
      const execute = () => {
        host.takeRunFiles = takeFiles;
        return task.kind === "exec" ? exec(task, runId) : engine.execute(task, runId);
      };
      const outcome = await supervision.over(execute, timeoutMs, signalUrl);
      host.takeRunFiles = undefined;
      host.endInput();
      output.drain();
      reportCommands();
      channel.flush();
      return { ...outcome, files: takeFiles() };
    },
    applyFiles: async (files) => engine.applyFiles(files),
    complete: (code, cursor) => supervision.over(() => engine.complete(code, cursor), INSPECT_MS),
    help: (expression) => supervision.over(() => engine.help(expression), INSPECT_MS),
    variables: () => supervision.over(() => engine.variables(), INSPECT_MS),
    save: (request) => supervision.over(() => engine.save(request), Infinity),
    endWork: () => supervision.over(() => engine.endWork(), INSPECT_MS),
    async echo() {},
    async ping(signalUrl) {
      supervision.rest(signalUrl);
      // Output between runs gets a new budget at each ping, which bounds its rate.
      if (!supervision.isBusy) output.drain();
      reportCommands();
      channel.flush();
      return { memoryMb: engine.memoryMb(), hasWork: engine.hasWork(), files: takeIdleFiles() };
    },
  };
}
