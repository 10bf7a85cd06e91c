import type { Context, Language, Sandbox, SandboxOptions } from "sandtab";
import type { StockRequest } from "./stock-worker.js";

export type Side = "sandtab" | "stock";

export interface Runner {
  run(code: string): Promise<string | null>;
  stop(): Promise<void> | void;
}

export const library = (): Promise<typeof import("sandtab")> => import(new URL("/lib/index.js", location.href).href);

export async function openSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const indexes = { pypi: "/pypi/simple/", npm: "/npm/" };
  return (await library()).createSandbox({ packagesUrl: "/packages/", indexes, ...options });
}

/** Throws if the run fails, so that no failure is ever timed as a success. */
export async function evaluate(context: Context, code: string): Promise<string | null> {
  const { success, result, stderr, recovery } = await context.run(code, { onOutput: () => {} });
  if (!success || recovery) throw new Error(recovery?.message ?? stderr);
  return result;
}

export async function sandtabRunner(sandbox: Sandbox, language: Language = "python"): Promise<Runner> {
  const context = await sandbox.createContext({ name: "bench", language });
  return { run: (code) => evaluate(context, code), stop: () => context.stop() };
}

export function stockRunner(language: StockRequest["language"] = "python", packages?: string[]): Runner {
  const worker = new Worker("/bench/stock-worker.js", { type: "module" });
  const run = (code: string) =>
    new Promise<string>((resolve, reject) => {
      worker.onerror = ({ message }) => reject(new Error(message));
      worker.onmessage = ({ data }) => "result" in data && resolve(data.result);
      worker.postMessage({ language, code, packages } satisfies StockRequest);
    });
  return { run, stop: () => worker.terminate() };
}

/** The least that a call into an isolated worker can cost: plain eval, in a worker in a sandboxed frame. */
export function framedRunner(): Runner {
  const script =
    "onmessage = ({ ports: [port] }) => port.onmessage = ({ data }) => port.postMessage(String(eval(data)))";
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts" });
  frame.srcdoc = `<script>onmessage = ({ ports }) => new Worker(URL.createObjectURL(new Blob(["${script}"]))).postMessage(0, ports)</script>`;
  const { port1, port2 } = new MessageChannel();
  frame.onload = () => frame.contentWindow?.postMessage(0, "*", [port2]);
  document.body.append(frame);
  const run = (code: string) =>
    new Promise<string>((resolve) => {
      port1.onmessage = ({ data }) => data !== null && resolve(data);
      port1.postMessage(code);
    });
  return { run, stop: () => frame.remove() };
}

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeat(times: number, work: (index: number) => Promise<unknown>): Promise<void> {
  for (let index = 0; index < times; index++) await work(index);
}

/** Lets background work end: a spare's boot, a checkpoint, or the exit of a removed worker. */
export function quiet(ms = 2500): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
