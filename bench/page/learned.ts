// Real work in a new context, on a site that has done the same before.

import { evaluate, openSandbox, quiet, type Side, stockRunner, time } from "./runners.js";

export interface Work {
  /** What stock Pyodide loads before each cell. */
  packages: string[][];
  cells: string[];
}

/** Does the work once, and waits until the sandbox has learned from it. */
export async function teach({ cells }: Work): Promise<void> {
  await using sandbox = await openSandbox();
  const context = await sandbox.createContext({ name: "teacher" });
  for (const code of cells) await evaluate(context, code);
  await context.stop();
  const isLearning = async () =>
    (await navigator.locks.query()).held?.some(({ name }) => name?.endsWith('"learning"]'));
  await quiet();
  while (await isLearning()) await quiet(100);
}

/** The time of each cell. The first includes the start of a context, in a sandbox that is open. */
export async function cellTimes(side: Side, { packages, cells }: Work): Promise<number[]> {
  await using sandbox = await openSandbox();
  const times: number[] = [];
  if (side === "stock") {
    const stock = stockRunner("python", []);
    for (const [index, code] of cells.entries()) {
      const load = `import pyodide_js\nawait pyodide_js.loadPackage(${JSON.stringify(packages[index])})\n`;
      times.push(await time(() => stock.run(load + code)));
    }
    stock.stop();
    return times;
  }
  const startedAt = performance.now();
  await using context = await sandbox.createContext({ name: "pupil" });
  let endedAt = startedAt;
  for (const code of cells) {
    await evaluate(context, code);
    times.push(performance.now() - endedAt);
    endedAt = performance.now();
  }
  return times;
}
