import { Readable, Writable } from "readable-stream";
import type { StreamName } from "../../src/protocol/outputs.js";
import { wrongType } from "./errors.js";
import { host, output, supervisor } from "./lent.js";
import { Buffer } from "./modules/buffer.js";
import { nextTick } from "./ticks.js";

const openQuestions = new Set<Promise<unknown>>();
const inputs = new WeakSet<object>();
let currentInput: Readable | undefined;

/** The next line of the run's `stdin`, then the answer of its `onInput`, and with neither, null. */
export async function readLine(prompt = ""): Promise<string | null> {
  if (host.stdin.length > 0 || !host.interactive) return host.stdin.shift() ?? null;
  const answer = host.request({ kind: "input", prompt });
  openQuestions.add(answer);
  return answer.finally(() => openQuestions.delete(answer));
}

/** Keeps a run going while a callback waits for a person's answer, which would otherwise get end of file. */
export async function whileAsking(): Promise<void> {
  while (openQuestions.size > 0) {
    await Promise.allSettled(openQuestions);
    await supervisor.finish();
  }
}

/** All that is left of the run's `stdin`. */
export function readAllInput(): Buffer {
  if (host.stdin.length === 0 && host.interactive) {
    throw new Error("A synchronous read of stdin cannot wait for an answer: use readline or prompt()");
  }
  const lines = host.stdin.splice(0);
  return Buffer.from(lines.map((line) => `${line}\n`).join(""));
}

/** Each run has input of its own, and so a stream of its own. */
export function renewInput(): void {
  currentInput = undefined;
}

export function standardInput(): Readable {
  if (currentInput) return currentInput;
  const input: Readable = new Readable({
    highWaterMark: 0,
    read: () =>
      void readLine().then(
        (line) => input.push(line === null ? null : `${line}\n`),
        () => input.destroy(),
      ),
  });
  inputs.add(input);
  currentInput = Object.assign(input, { fd: 0, isTTY: false });
  return input;
}

export function isStandardInput(stream: object): boolean {
  return inputs.has(stream);
}

/** It writes at once and keeps no state, so a stop in the middle of a write cannot jam it. */
function standardOutput(name: StreamName, fd: number) {
  const decoder = new TextDecoder();
  function write(chunk: unknown, ...rest: unknown[]): boolean {
    supervisor.heed();
    const [encoding] = rest;
    const data =
      typeof chunk === "string" && typeof encoding === "string" ? Buffer.from(chunk, encoding as never) : chunk;
    if (typeof data === "string") output.write(name, data);
    else if (data instanceof Uint8Array) output.write(name, decoder.decode(data, { stream: true }));
    else throw wrongType("chunk", "a string or a Buffer", chunk);
    const done = rest.at(-1);
    if (typeof done === "function") nextTick(done as () => void);
    return true;
  }
  const terminal = {
    clearLine: () => write("\x1b[2K"),
    cursorTo: (column: number) => write(column > 0 ? `\x1b[${column + 1}G` : "\r"),
  };
  return Object.assign(new Writable(), { write, fd, isTTY: false, columns: 80, ...terminal });
}

export const stdout = standardOutput("stdout", 1);
export const stderr = standardOutput("stderr", 2);
