// The sections of the benchmark that run a spread of JavaScript workloads beside plain `eval` in a worker.

import { type Bench, compare, compareHeading } from "./harness.js";
import { LOOPS, WORKLOADS, type Workload } from "./javascript-workloads.js";

const ROUNDS = 5;

export const loops = (bench: Bench) => compareWorkloads(bench, LOOPS);
export const javascript = (bench: Bench) => compareWorkloads(bench, WORKLOADS);

async function compareWorkloads({ profile }: Bench, workloads: Workload[]): Promise<void> {
  compareHeading();
  for (const { name, code, target = 1.25 } of workloads) {
    const { sandtab, stock } = await profile.run("steady", "javascript", code, 1, ROUNDS);
    compare(name, sandtab, stock, target);
  }
}
