// Measures Sandtab beside stock Pyodide, as docs/internals/performance.md describes. Arguments pick sections by name, and
// `all` stands for every one.

import { cpus } from "node:os";
import { type Bench, Profile, serveBench } from "./harness.js";
import * as sections from "./sections.js";

type Name = keyof typeof sections;
const table: Record<Name, (bench: Bench) => Promise<void>> = { ...sections };

/** What runs when no section is named. It prints the tables of "Real work", row for row. */
const REAL_WORK: Name[] = [
  "learned",
  "products",
  "csv",
  "files",
  "runs",
  "loops",
  "start",
  "playground",
  "stops",
  "memory",
];

const names = Object.keys(table) as Name[];
const given = process.argv.slice(2).flatMap((name) => (name === "all" ? [...REAL_WORK, ...names] : [name as Name]));
const unknown = given.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no section "${unknown}". Choose among ${names.join(", ")}, or all.`);
const chosen = given.length > 0 ? new Set(given) : REAL_WORK;

const { origin, close } = await serveBench();
const profile = await Profile.launch(origin);
console.log(`${await profile.browser.version()}, ${cpus().length} cores of ${cpus()[0]?.model}`);
try {
  const durations: string[] = [];
  for (const name of chosen) {
    const startedAt = performance.now();
    await table[name]({ origin, profile });
    durations.push(`${name} ${Math.round((performance.now() - startedAt) / 1000)}`);
  }
  console.log(`\nSeconds in each section: ${durations.join(", ")}`);
  const { longTasks } = profile;
  console.log(`\nMain-thread tasks of 50 ms or more: ${longTasks.length > 0 ? longTasks.join(", ") : "none"}`);
} finally {
  await profile.browser.close();
  await close();
}
