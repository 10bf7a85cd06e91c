// The synchronous calls.

import { bytesOf } from "../conventions.js";
import { coded } from "../errors.js";
import { beforeEffect } from "../lent.js";
import type { Buffer } from "../modules/buffer.js";
import { stderr } from "../stdio.js";
import { endingOf, spawnError } from "./endings.js";
import { launcher } from "./launcher.js";
import { DEFAULT_MAX_BUFFER, decoded, type Options, type Request, readRequest } from "./options.js";

type Output = Buffer | string | null;

interface Result {
  pid: number;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  stdout: Output;
  stderr: Output;
  error?: Error;
}

function run(request: Request): Result {
  beforeEffect();
  const { command, options } = request;
  const { input, encoding, maxBuffer = DEFAULT_MAX_BUFFER } = options;
  const stdio = input === undefined ? request.stdio : (request.stdio.with(0, "pipe") as Request["stdio"]);
  const bytes = new Uint8Array(bytesOf(input ?? "", encoding === "buffer" ? null : encoding));
  try {
    const { pid, gaveUp, ...ran } = launcher.runToEnd({ ...request, stdio }, bytes, maxBuffer);
    const [status, signal] = endingOf(ran.status);
    const output = stdio.map((kind, fd) =>
      fd > 0 && kind === "pipe" ? decoded(ran.output[fd] as Buffer, encoding) : null,
    );
    const error = gaveUp && coded(gaveUp, `spawnSync ${command.argv[0]} ${gaveUp}`);
    return {
      ...(error && { error }),
      status,
      signal,
      output,
      pid,
      stdout: output[1] ?? null,
      stderr: output[2] ?? null,
    };
  } catch (cause) {
    const error = spawnError(cause, "spawnSync", command.argv);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }
}

export function spawnSync(file: unknown, args?: unknown, options?: unknown): Result {
  return run(readRequest(file, args, options));
}

export function execFileSync(file: unknown, args?: unknown, options?: unknown): Output {
  const request = readRequest(file, args, options);
  const { error, ...result } = run(request);
  const { argv } = request.command;
  if (!request.options.stdio && result.stderr) stderr.write(result.stderr);
  if (!error && result.status === 0) return result.stdout;
  const lines = [`Command failed: ${request.options.shell ? argv.at(-1) : argv.join(" ")}`, `${result.stderr ?? ""}`];
  throw Object.assign(error ?? new Error(lines.filter(Boolean).join("\n")), result);
}

export function execSync(command: unknown, options?: Options): Output {
  return execFileSync(command, { ...options, shell: options?.shell || true });
}
