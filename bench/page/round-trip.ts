import { framedRunner, openSandbox, repeat, sandtabRunner, stockRunner, time } from "./runners.js";

const RUNS = 200;

/** The time of `1 + 1` as each thing that a run cannot do without is added to plain `eval`: the best of ten rounds. */
export async function roundTripSteps(): Promise<[step: string, ms: number][]> {
  await using sandbox = await openSandbox();
  const [stock, framed, sandtab] = [
    stockRunner("javascript"),
    framedRunner(),
    await sandtabRunner(sandbox, "javascript"),
  ];
  const announced = () => framed.run("port.postMessage(null), 1 + 1");
  let count = 0;
  const steps: [string, () => Promise<unknown>][] = [
    ["plain `eval` in a worker", () => stock.run("1 + 1")],
    ["in a sandboxed frame, which is another process", () => framed.run("1 + 1")],
    ["and a message that the run has started", announced],
    [
      "and the run counted in `localStorage`",
      () => {
        localStorage.setItem("bench", String(count++));
        return announced();
      },
    ],
    ["Sandtab", () => sandtab.run("1 + 1")],
  ];
  const best = steps.map(() => Infinity);
  await repeat(10, async () => {
    for (const [at, [, run]] of steps.entries()) {
      best[at] = Math.min(best[at] as number, (await time(() => repeat(RUNS, run))) / RUNS);
    }
  });
  await Promise.all([stock.stop(), framed.stop(), sandtab.stop()]);
  return steps.map(([name], at) => [name, best[at] as number]);
}
