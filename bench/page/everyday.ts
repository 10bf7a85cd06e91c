// Work that pages do all the time, and that has nothing in stock Pyodide to be compared with.

import type { Context, Language, Sandbox } from "sandtab";
import { evaluate, openSandbox, quiet, repeat, time } from "./runners.js";

type Works = Record<string, () => Promise<unknown>>;
export type Timing = [work: string, firstMs: number, laterMs: number];

const LATER_RUNS = 3;

/** Each work's first time, and the best of the next few. */
async function timeEach(works: Works): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const [name, work] of Object.entries(works)) {
    const times: number[] = [];
    await repeat(1 + LATER_RUNS, async () => times.push(await time(work)));
    timings.push([name, times[0] as number, Math.min(...times.slice(1))]);
  }
  return timings;
}

async function withContext(language: Language, worksOf: (sandbox: Sandbox, context: Context) => Promise<Works>) {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "everyday", language, workspace: crypto.randomUUID() });
  await evaluate(context, "1 + 1");
  await quiet(300);
  return await timeEach(await worksOf(sandbox, context));
}

async function succeeds(reply: Promise<{ error?: unknown; exitCode?: number }>): Promise<void> {
  const { error, exitCode } = await reply;
  if (error || exitCode) throw new Error(JSON.stringify(await reply));
}

export function toolCalls(): Promise<Timing[]> {
  return withContext("python", async (sandbox, context) => {
    const call = (name: string, args?: object) => () => succeeds(sandbox.callTool(name, args));
    const place = { context_id: context.id };
    let count = 0;
    const run = (code: string) => call("run_code", { ...place, code });
    await repeat(300, (n) => context.files.write(`notes/${n}.txt`, "note"));
    return {
      "`run_code` that binds a new name": () => run(`v${count++} = 1`)(),
      "`run_code` that fails": () => sandbox.callTool("run_code", { ...place, code: "nme" }),
      "`run_code` that prints 20,000 lines": run("for i in range(20_000): print(i)"),
      "`run_code` whose value is a list of a million": run("list(range(10 ** 6))"),
      "`run_code` and `undo_run`": () => run("v0 += 1")().then(call("undo_run", place)),
      "`write_file` of 1 MB": call("write_file", { ...place, path: "large.txt", content: "line\n".repeat(2e5) }),
      "`read_file` of its first page": call("read_file", { ...place, path: "large.txt" }),
      "`list_files` of 300": call("list_files", place),
      "`list_contexts`": call("list_contexts"),
    };
  });
}

export function pythonAids(): Promise<Timing[]> {
  return withContext("python", async (_, context) => {
    await evaluate(context, "import json\nglobals().update({f'v{n}': list(range(n)) for n in range(1000)})");
    return {
      "A run among 1,000 variables": () => evaluate(context, "v1 = []"),
      "`variables` of those": () => context.variables(),
      "`complete`": () => context.complete("json.lo", 7),
      "`help`": () => context.help("json.loads"),
      "A cell that raises": () => context.run("json.loads('{')"),
      "`%time`": () => evaluate(context, "%time 1"),
      "1,000 calls of `display`": () => evaluate(context, "for n in range(1000): display(n)"),
      "`checkpoint` after a small run": () => evaluate(context, "v1 = []").then(() => context.checkpoint()),
      "`fork`, and a run in it": async () => {
        await using fork = await context.fork();
        await evaluate(fork, "v1");
      },
    };
  });
}

export function commands(language: Language): Promise<Timing[]> {
  return withContext(language, async (_, context) => {
    const lines = [
      "echo hello",
      "mkdir -p d; for i in $(seq 200); do echo $i > d/$i; done",
      "grep -rl 7 d | wc -l",
      "for f in d/1*; do cat $f | wc -c; done",
      language === "python" ? "python -c 'print(1)'" : "node -e 'console.log(1)'",
    ];
    return Object.fromEntries(lines.map((line) => [`\`${line}\``, () => succeeds(context.exec(line))]));
  });
}

const CALCULATION = `from sandtab import UI, Field
def main():
    while True: yield UI("Span", [Field("span", type="number")])`;

export async function sessionSteps(): Promise<Timing[]> {
  await using sandbox = await openSandbox();
  await sandbox.files().write("steps.py", CALCULATION);
  const ids: string[] = [];
  return await timeEach({
    "Starting a session": async () => ids.push((await sandbox.sessions.start({ filePath: "steps.py" })).sessionId),
    "Resuming it": () => succeeds(sandbox.sessions.resume(ids.at(-1) as string, { span: 1 })),
    "Deleting it": () => sandbox.sessions.delete(ids.pop() as string),
  });
}

const STATES = {
  python: "rows = [{'id': n, 'name': f'row {n}'} for n in range(200_000)]",
  javascript: "const rows = Array.from({ length: 2e5 }, (_, id) => ({ id, name: 'row ' + id }))",
};

/** The time to put a context of 200,000 small records to sleep, and to wake it. */
export async function sleepAndWake(language: keyof typeof STATES): Promise<{ sleep: number; wake: number }> {
  const first = await openSandbox();
  const context = await first.createContext({ name: "rows", language });
  await evaluate(context, STATES[language]);
  const sleep = await time(() => first.close());
  await using sandbox = await openSandbox();
  const woken = await sandbox.getContext(context.id);
  const wake = await time(() => evaluate(woken, "rows[0]"));
  await woken.stop();
  return { sleep, wake };
}

const HOSTING = 'packages-url="/packages/" pypi-url="/pypi/simple/" npm-url="/npm/"';

export async function elementCells(): Promise<Timing[]> {
  await import(new URL("/lib/element.js", location.href).href);
  const area = document.body.appendChild(document.createElement("div"));
  const last = () => area.lastElementChild as Element & { run(): Promise<{ error?: unknown }> };
  const show = async (count: number, context: string, code: string) => {
    const cell = `<sandtab-cell context="${context}" ${HOSTING}>${code}</sandtab-cell>`;
    area.insertAdjacentHTML("beforeend", cell.repeat(count));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  };
  const timings = await timeEach({
    "Showing 100 cells": () => show(100, "idle", "x = 1"),
    "Showing and running a cell": async () => {
      await show(1, "busy", "x = 1");
      await succeeds(last().run());
    },
    "The same with 5,000 lines of output": async () => {
      await show(1, "busy", "for i in range(5000): print(i)");
      await succeeds(last().run());
    },
  });
  area.remove();
  return timings;
}
