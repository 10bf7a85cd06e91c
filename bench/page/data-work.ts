// Matrix products and CSV files, with the same code in Sandtab and in stock Pyodide.

import { openSandbox, quiet, type Side, sandtabRunner, stockRunner, time } from "./runners.js";

/** Work that takes longer than this varies too little to be worth repeating. */
const LONG_MS = 1500;

/** The best of up to three rounds for each piece of code, in milliseconds. */
export async function sameWork(packages: string[], setup: string, works: string[]): Promise<Record<Side, number>[]> {
  // Learning from the setup's imports would compete with the timed work.
  await using sandbox = await openSandbox({ learn: false });
  const runners = { sandtab: await sandtabRunner(sandbox), stock: stockRunner("python", packages) };
  await Promise.all([runners.sandtab.run(setup), runners.stock.run(setup)]);
  await quiet();
  const results = [];
  for (const code of works) {
    const best = { sandtab: Infinity, stock: Infinity };
    for (const side of ["stock", "sandtab"] as const) {
      for (let round = 0; round < 3; round++) {
        best[side] = Math.min(best[side], await time(() => runners[side].run(code)));
        if (best[side] > LONG_MS) break;
      }
    }
    results.push(best);
    await quiet(1000);
  }
  await Promise.all([runners.sandtab.stop(), runners.stock.stop()]);
  return results;
}
