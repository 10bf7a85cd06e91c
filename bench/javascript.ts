// Measures a spread of JavaScript workloads beside plain `eval` in a worker. Arguments pick workloads by a word.

import { heading, Profile, row, serveBench } from "./harness.js";
import { WORKLOADS } from "./javascript-workloads.js";

const ROUNDS = 5;
const chosen = process.argv.slice(2);
const server = await serveBench();
const profile = await Profile.launch(server.origin);
try {
  heading("work", "Sandtab, ms", "plain `eval`, ms", "ratio", "target");
  for (const { name, code, runs = 1, target = 1.25 } of WORKLOADS) {
    if (chosen.length > 0 && !chosen.some((word) => name.includes(word))) continue;
    const { sandtab, stock } = await profile.run("steady", "javascript", code, runs, ROUNDS);
    row(name, sandtab, stock, sandtab / stock, `${target}${sandtab / stock > target ? ", missed" : ""}`);
  }
} finally {
  await profile.browser.close();
  await server.close();
}
