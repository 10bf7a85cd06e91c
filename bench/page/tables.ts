// What the table viewer costs on a million rows, beside a plain run and pandas' own sort.

import { TableLink } from "../../src/app/table/link.js";
import { windowAt } from "../../src/app/table/pages.js";

const ROUNDS = 3;

const SETUP = `
import numpy as np, pandas as pd
random, rows = np.random.default_rng(1), 1_000_000
df = pd.DataFrame({
    "float": random.normal(size=rows),
    "integer": random.integers(0, 10**9, rows),
    "date": pd.to_datetime(random.integers(0, 10**9, rows), unit="s"),
    "text": pd.Series(random.integers(0, 1000, rows)).map({n: f"city {n}" for n in range(1000)}),
})`;

async function msOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;

/** For each thing measured: its name, the viewer's median time, and that of what it is compared with. */
export async function viewTable(): Promise<[string, number, number][]> {
  const { createSandbox }: typeof import("sandtab") = await import(new URL("/lib/index.js", location.href).href);
  const sandbox = await createSandbox({ name: "tables", packagesUrl: new URL("/packages/", location.href).href });
  const context = await sandbox.createContext({ name: "tables", timeoutMs: Number.POSITIVE_INFINITY });
  async function run(code: string): Promise<void> {
    const { success, stderr } = await context.run(code);
    if (!success) throw new Error(stderr);
  }
  await run(SETUP);
  const link = new TableLink(context);
  const window = windowAt(0, 0);
  const open = () => link.ask({ kind: "open", source: { name: "df" }, window });

  const results: [string, number, number][] = [];
  async function compare(name: string, code: string, viewer: () => Promise<number>): Promise<void> {
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      theirs.push(await msOf(() => run(code)));
      // Or the save that follows a run could fall into either time.
      await context.checkpoint();
      ours.push(await viewer());
    }
    results.push([name, median(ours), median(theirs)]);
  }

  await compare("first page, beside a run of `1 + 1`", "1 + 1", () => msOf(open));
  await compare("first page, beside a run of `df.head()`", "df.head()", () => msOf(open));
  for (const [index, name] of ["float", "integer", "date", "text"].entries()) {
    await compare(`sort by ${name}, beside \`sort_values\``, `df.sort_values("${name}");`, async () => {
      await open();
      const view = { filters: {}, sort: { column: index + 1, descending: false } };
      return msOf(() => link.ask({ kind: "rows", view, window }));
    });
  }
  await sandbox.close();
  return results;
}
