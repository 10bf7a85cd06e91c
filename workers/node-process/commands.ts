// child_process in a process, which reaches the system by message.

import { replaceLauncher } from "../node/child-process/launcher.js";
import { readSignal } from "../node/child-process/options.js";
import { Buffer } from "../node/modules/buffer.js";
import type { Ran } from "../system/blocked-calls.js";
import { NULL_HANDLE } from "../system/calls.js";
import type { Connection } from "./connection.js";
import type { StandardStreams } from "./standard-streams.js";

export function connectCommands(connection: Connection, streams: StandardStreams): void {
  const { link, launch } = connection;
  replaceLauncher({
    system: link,
    inherited: (fd) => ({ handle: streams.handleOf(fd), isOwn: true }),
    spawn(command) {
      streams.flush();
      const pid = launch.childPids.shift();
      return { pid, started: link.ask("spawn", { ...command, pid }) };
    },
    runToEnd({ command, stdio, options }, input, maxBuffer) {
      streams.flush();
      const handles = stdio.map((kind, fd) =>
        kind === "pipe" ? null : kind === "ignore" ? NULL_HANDLE : streams.handleOf(fd),
      );
      const { timeout, killSignal } = options;
      const run = { command, stdio: handles, input, maxBuffer, timeout, killSignal: readSignal(killSignal) };
      const ran = connection.block<Ran<ArrayBuffer>>({ run });
      return { ...ran, output: ran.output.map((bytes) => Buffer.from(bytes)) };
    },
  });
}
