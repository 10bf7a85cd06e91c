import { Readable, Writable } from "readable-stream";
import type { StreamName } from "../../src/protocol/outputs.js";
import { wrongType } from "./errors.js";
import { host, output, supervisor } from "./lent.js";
import { Buffer } from "./modules/buffer.js";
import { nextTick } from "./ticks.js";

const openQuestions = new Set<Promise<unknown>>();
const inputs = new WeakSet<object>();
let currentInput: Readable | undefined;

/** What the standard streams are joined to: the run, unless this is a process. */
interface Ends {
  write(name: StreamName, data: string | Uint8Array): void;
  input(): Readable;
  readLine(prompt: string): Promise<string | null>;
  /** Gives no bytes only at the end. */
  readNow(toEnd: boolean): Buffer;
}

const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };

let ends: Ends = {
  write: (name, data) =>
    output.write(name, typeof data === "string" ? data : decoders[name].decode(data, { stream: true })),
  input: inputOfRun,
  readLine: readLineOfRun,
  readNow: readRestOfRun,
};

export function connectStreams(given: Ends): void {
  ends = given;
}

export const readLine = (prompt = ""): Promise<string | null> => ends.readLine(prompt);
export const readInput = (toEnd: boolean): Buffer => ends.readNow(toEnd);

export function standardInput(): Readable {
  const input = ends.input();
  inputs.add(input);
  return input;
}

/** The next line of the run's `stdin`, then the answer of its `onInput`, and with neither, null. */
async function readLineOfRun(prompt: string): Promise<string | null> {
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
function readRestOfRun(): Buffer {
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

function inputOfRun(): Readable {
  if (currentInput) return currentInput;
  const input: Readable = new Readable({
    highWaterMark: 0,
    read: () =>
      void readLine().then(
        (line) => input.push(line === null ? null : `${line}\n`),
        () => input.destroy(),
      ),
  });
  currentInput = Object.assign(input, { fd: 0, isTTY: false });
  return input;
}

export function isStandardInput(stream: object): boolean {
  return inputs.has(stream);
}

/** It writes at once and keeps no state, so a stop in the middle of a write cannot jam it. */
function standardOutput(name: StreamName, fd: number) {
  function write(chunk: unknown, ...rest: unknown[]): boolean {
    supervisor.heed();
    const [encoding] = rest;
    const data =
      typeof chunk === "string" && typeof encoding === "string" ? Buffer.from(chunk, encoding as never) : chunk;
    if (typeof data !== "string" && !(data instanceof Uint8Array))
      throw wrongType("chunk", "a string or a Buffer", chunk);
    ends.write(name, data);
    const done = rest.at(-1);
    if (typeof done === "function") nextTick(done as () => void);
    return true;
  }
  /** As in Node, it stays open. */
  function end(this: Writable, ...args: unknown[]): Writable {
    if (typeof args[0] === "string" || args[0] instanceof Uint8Array) write(...(args as [unknown]));
    else if (typeof args[0] === "function") nextTick(args[0] as () => void);
    nextTick(() => this.emit("finish"));
    return this;
  }
  const terminal = {
    clearLine: () => write("\x1b[2K"),
    cursorTo: (column: number) => write(column > 0 ? `\x1b[${column + 1}G` : "\r"),
  };
  return Object.assign(new Writable(), { write, end, fd, isTTY: false, columns: 80, ...terminal });
}

export const stdout = standardOutput("stdout", 1);
export const stderr = standardOutput("stderr", 2);
