// Measures Sandtab beside stock Pyodide, as docs/internals/performance.md describes. Arguments pick sections by name.

import { cpus } from "node:os";
import { Profile, serveBench } from "./harness.js";
import * as sections from "./sections.js";

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in sections));
if (unknown) throw new Error(`There is no section "${unknown}". Choose among ${Object.keys(sections).join(", ")}.`);

const { origin, close } = await serveBench();
const profile = await Profile.launch(origin);
console.log(`${await profile.browser.version()}, ${cpus().length} cores of ${cpus()[0]?.model}`);
try {
  for (const [name, section] of Object.entries(sections))
    if (chosen.length === 0 || chosen.includes(name)) await section({ origin, profile });
  const { longTasks } = profile;
  console.log(`\nMain-thread tasks of 50 ms or more: ${longTasks.length > 0 ? longTasks.join(", ") : "none"}`);
} finally {
  await profile.browser.close();
  await close();
}
