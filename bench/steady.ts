// The sections of the benchmark that time work in a context which has started.

import { type Bench, compare, compareHeading, heading, row } from "./harness.js";

type Work = [label: string, language: "python" | "javascript", code: string, runsInRound: number, target: number];

const BUSY_PYTHON = `def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
fib(26) + sum(i * i % 7 for i in range(500_000))`;

async function compareWorks({ profile }: Bench, works: Work[]): Promise<void> {
  compareHeading();
  for (const [label, language, code, runsInRound, target] of works) {
    const { sandtab, stock } = await profile.run("steady", language, code, runsInRound, 10);
    compare(label, sandtab, stock, target);
  }
}

export function runs(bench: Bench): Promise<void> {
  return compareWorks(bench, [
    ["a CPU-bound Python function", "python", BUSY_PYTHON, 1, 1.15],
    ["round trip of `1 + 1` in Python", "python", "1 + 1", 200, 1.5],
    ["the same in JavaScript", "javascript", "1 + 1", 500, 4],
  ]);
}

export async function steady(bench: Bench): Promise<void> {
  const { profile } = bench;
  await compareWorks(bench, [["printing 50,000 lines", "python", "for i in range(50_000): print('line', i)", 1, 1.5]]);
  heading("round trip of a message", "message, ms", "`1 + 1`, ms", "ratio", "target");
  for (const language of ["python", "javascript"] as const) {
    const { message, run } = await profile.run("messageRoundTrip", language);
    compare(language, message, run, 2);
  }
}

export async function roundTrip({ profile }: Bench): Promise<void> {
  heading("round trip of `1 + 1`, JavaScript", "ms", "ratio");
  const steps = await profile.run("roundTripSteps");
  for (const [step, ms] of steps) row(step, ms, ms / (steps[0]?.[1] ?? ms));
}

export async function stops({ profile }: Bench): Promise<void> {
  heading("interrupt to result, worst of 10", "ms");
  row("Python, busy loop", await profile.run("stopLatency", "python", "while True: pass"));
  row("Python, print flood", await profile.run("stopLatency", "python", "while True: print('x' * 80)"));
  row("JavaScript, busy loop", await profile.run("stopLatency", "javascript", "for (;;);"));
  row("JavaScript, await", await profile.run("stopLatency", "javascript", "await new Promise(() => {})"));
}

export async function arrays({ profile }: Bench): Promise<void> {
  if (!process.env.SANDTAB_PACKAGES) return console.log("\nSet SANDTAB_PACKAGES to measure array work too.");
  compareHeading();
  for (const [work, { sandtab, stock }] of Object.entries(await profile.run("arrayWork")))
    compare(work, sandtab, stock, 1.1);
}

export async function slider({ profile }: Bench): Promise<void> {
  if (!process.env.SANDTAB_PACKAGES) return console.log("\nSet SANDTAB_PACKAGES to measure a slider too.");
  const { run, inDocument, onScreen } = await profile.run("slider", 100);
  const target = 3 * run + 1000 / 60;
  heading("median of 100", "ms", "target");
  row("round trip of `1 + 1` after a pause", run, "");
  row("a slider's move to its callback's text in the document", inDocument, "");
  row("the same to the frame that paints it", onScreen, `${target.toFixed(1)}${onScreen > target ? ", missed" : ""}`);
}

export async function threads({ profile }: Bench): Promise<void> {
  heading("work", "in threads, ms", "serial, ms", "ratio", "target");
  const { threaded, serial } = await profile.run("busyThreads");
  compare("three busy threads", threaded, serial, 1.3);
}
