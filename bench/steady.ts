// The sections of the benchmark that time work in a context which has started.

import { type Bench, compare, compareHeading, heading, row } from "./harness.js";

export async function steady({ profile }: Bench): Promise<void> {
  compareHeading();
  const works = [
    ["round trip of `1 + 1`, Python", "python", "1 + 1", 200, 1.5],
    ["round trip of `1 + 1`, JavaScript", "javascript", "1 + 1", 500, 4],
    [
      "CPU-bound Python",
      "python",
      "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(26) + sum(i * i % 7 for i in range(500_000))",
      1,
      1.15,
    ],
    [
      "CPU-bound JavaScript",
      "javascript",
      "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nfunction sum(n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i * 7) % 1000003; return s; }\nfib(32) + sum(2e7)",
      1,
      1.2,
    ],
    [
      "the same in a top-level loop",
      "javascript",
      "let s = 0; for (let i = 0; i < 2e7; i++) s = (s + i * 7) % 1000003; s",
      1,
      1.2,
    ],
    ["printing 50,000 lines, Python", "python", "for i in range(50_000): print('line', i)", 1, 1.5],
  ] as const;
  for (const [work, language, code, runs, target] of works) {
    const { sandtab, stock } = await profile.run("steady", language, code, runs, 10);
    compare(work, sandtab, stock, target);
  }
  heading("round trip of a message", "message, ms", "`1 + 1`, ms", "ratio", "target");
  for (const language of ["python", "javascript"] as const) {
    const { message, run } = await profile.run("messageRoundTrip", language);
    compare(language, message, run, 2);
  }
  heading("round trip of `1 + 1`, JavaScript", "ms", "ratio");
  const steps = await profile.run("roundTripSteps");
  for (const [step, ms] of steps) row(step, ms, ms / (steps[0]?.[1] ?? ms));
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
