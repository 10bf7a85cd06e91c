import { type Bench, compare, compareHeading, row } from "./harness.js";

export async function files({ profile }: Bench): Promise<void> {
  compareHeading();
  for (const [count, rounds] of [
    [2000, 4],
    [20_000, 1],
  ] as const) {
    const [written = 0, ...ours] = await profile.run("smallFiles", "sandtab", count, rounds);
    const [stockWritten = 0, ...stock] = await profile.run("smallFiles", "stock", count, rounds);
    compare(`writing and reading ${count} small files`, written, stockWritten, 5);
    for (const [index, work] of ["reading them again", "removing them"].entries()) {
      const [sandtab = 0, other = 0] = [ours[index], stock[index]];
      row(work, sandtab, other, sandtab / other, "");
    }
  }
}
