// The sections of the benchmark that time many small files.

import { type Bench, compare, compareHeading, row } from "./harness.js";

export const files = (bench: Bench) => compareFiles(bench, 2000, 4);
export const manyFiles = (bench: Bench) => compareFiles(bench, 20_000, 1);

async function compareFiles({ profile }: Bench, count: number, rounds: number): Promise<void> {
  compareHeading();
  const [written = 0, ...ours] = await profile.run("smallFiles", "sandtab", count, rounds);
  const [stockWritten = 0, ...stock] = await profile.run("smallFiles", "stock", count, rounds);
  compare(`writing and reading ${count.toLocaleString("en")} small files`, written, stockWritten, 5);
  for (const [index, work] of ["reading them again", "removing them"].entries()) {
    const [sandtab = 0, other = 0] = [ours[index], stock[index]];
    row(work, sandtab, other, sandtab / other, "");
  }
}
