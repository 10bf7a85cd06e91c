// The part that makes a JavaScript worker the host of a system, for `Context.exec` and Node's child_process.

import type { Wheel } from "../../src/protocol/packages.js";
import type { Lent, SystemPart } from "../javascript/modules/parts.js";
import { Archive } from "../python/files/archive.js";
import { consoleScriptsIn } from "../python/files/entry-points.js";
import { shellOf } from "../system/exec.js";
import { OperatingSystem } from "../system/operating-system.js";
import type { PythonSource } from "../system/python-children.js";
import { hostFiles } from "./host-files.js";
import { Synchronous } from "./synchronous.js";

declare const lent: Lent;

const { services, volumes, evaluate, pristine } = lent;
const { host, output } = services;
let pythonUrl: string | undefined;

/** Python is downloaded only now. A child has the packages that pip has pinned to the context. */
async function preparePython(): Promise<PythonSource> {
  const [{ script, ...origin }, pinned] = await Promise.all([
    host.request({ kind: "python" }),
    host.request({ kind: "pinned" }),
  ]);
  pythonUrl ??= URL.createObjectURL(script);
  const launch = { ...origin, wheels: [], pinned, memoryLimit: lent.settings.memoryLimitMb * 2 ** 20 };
  return { script: pythonUrl, launch };
}

function commandsOf({ data }: Wheel): string[] {
  const [, list] =
    [...new Archive(data).members()].find(([path]) => path.endsWith(".dist-info/entry_points.txt")) ?? [];
  return list ? consoleScriptsIn(list.read(0, list.size)) : [];
}

const system = new OperatingSystem({
  host,
  output,
  files: hostFiles(volumes),
  preparePython,
  hasConsoleScript: async (name) => (await host.request({ kind: "pinned" })).flatMap(commandsOf).includes(name),
});

export default {
  system,
  shell: shellOf(system, output, host),
  synchronous: new Synchronous(system, (script, promise) =>
    (evaluate(script) as (globals: object) => unknown)({ ...pristine, Promise: promise }),
  ),
} satisfies SystemPart;
