// Measures a spread of JavaScript workloads beside plain `eval` in a worker. Arguments pick workloads by a word.

import { heading, Profile, row, serveBench } from "./harness.js";
import { WORKLOADS } from "./javascript-workloads.js";

const ROUNDS = 5;
const chosen = process.argv.slice(2);
const isChosen = (name: string) => chosen.length === 0 || chosen.some((word) => name.includes(word));
const server = await serveBench();
const profile = await Profile.launch(server.origin);
try {
  heading("work", "Sandtab, ms", "plain `eval`, ms", "ratio", "target");
  for (const { name, code, target = 1.25 } of WORKLOADS) {
    if (!isChosen(name)) continue;
    const { sandtab, stock } = await profile.run("steady", "javascript", code, 1, ROUNDS);
    row(name, sandtab, stock, sandtab / stock, `${target}${sandtab / stock > target ? ", missed" : ""}`);
  }
  if (isChosen("round trip")) {
    heading("round trip of `1 + 1`", "ms", "ratio");
    const steps = await profile.run("roundTripSteps");
    for (const [step, ms] of steps) row(step, ms, ms / (steps[0]?.[1] ?? ms));
  }
} finally {
  await profile.browser.close();
  await server.close();
}
