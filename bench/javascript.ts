// The section of the benchmark that runs a spread of JavaScript workloads beside plain `eval` in a worker.

import { type Bench, compare, compareHeading } from "./harness.js";
import { WORKLOADS } from "./javascript-workloads.js";

const ROUNDS = 5;

export async function javascript({ profile }: Bench): Promise<void> {
  compareHeading("plain `eval`");
  for (const { name, code, target = 1.25 } of WORKLOADS) {
    const { sandtab, stock } = await profile.run("steady", "javascript", code, 1, ROUNDS);
    compare(name, sandtab, stock, target);
  }
}
