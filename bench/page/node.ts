import type { Language } from "sandtab";
import { evaluate, openSandbox, repeat, time } from "./runners.js";

/** The mean round trip of each language's cell, as the best of some rounds that they take in turns. */
export async function cellRoundTrips(cells: [Language, string][]): Promise<number[]> {
  await using sandbox = await openSandbox();
  const contexts = await Promise.all(cells.map(([language]) => sandbox.createContext({ name: "bench", language })));
  const best = cells.map(() => Infinity);
  for (let round = 0; round < 6; round++) {
    for (const [index, context] of contexts.entries()) {
      const ms = await time(() => repeat(100, () => evaluate(context, cells[index]?.[1] ?? "")));
      best[index] = Math.min(best[index] ?? Infinity, ms / 100);
    }
  }
  return best;
}

/** The time of a new context's first cell. */
export async function firstCell(code: string): Promise<number> {
  await using sandbox = await openSandbox({ indexes: { npm: "/npm/" } });
  await using context = await sandbox.createContext({ name: "bench", language: "javascript" });
  return await time(() => evaluate(context, code));
}
