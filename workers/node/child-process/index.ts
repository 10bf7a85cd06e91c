// The module "child_process", on the context's system.

import { unavailable } from "../errors.js";
import { readRequest } from "./options.js";
import { ChildProcess, exec, execFile } from "./spawn.js";
import { execFileSync, execSync, spawnSync } from "./sync.js";

export default {
  ChildProcess,
  spawn: (file: unknown, args?: unknown, options?: unknown) => new ChildProcess(readRequest(file, args, options)),
  exec,
  execFile,
  spawnSync,
  execSync,
  execFileSync,
  ...unavailable("child_process", "fork", 'there is no channel for messages. Use spawn("node", […]) and its streams'),
};
