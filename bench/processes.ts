// Measures child processes: a pool beside a serial loop, and their start beside stock Pyodide's boot. The argument is
// the number of rounds.

import { heading, Profile, row, serveBench } from "./harness.js";

const server = await serveBench();
const profile = await Profile.launch(server.origin);

try {
  const { serial, pool, fork, python, shell, stock } = await profile.run("processTimes", Number(process.argv[2] ?? 3));
  heading("work", "ms", "beside", "ms", "ratio", "target");
  const speedUp = serial / pool;
  row("`Pool(2).map`", pool, "the serial loop", serial, speedUp, `at least 1.6${speedUp < 1.6 ? ", missed" : ""}`);
  for (const [work, ms] of Object.entries({ "a fork": fork, "`python -c pass`": python, "a shell": shell })) {
    row(`${work}, from start to exit`, ms, "stock boot", stock, ms / stock, `0.5${ms / stock > 0.5 ? ", missed" : ""}`);
  }
} finally {
  await profile.browser.close();
  await server.close();
}
