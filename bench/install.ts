// Measures an install from an index beside micropip in stock Pyodide. SANDTAB_PACKAGES must name a folder that
// scripts/science-packages.ts made. The argument is the number of rounds.

import { heading, Profile, row, serveBench } from "./harness.js";

if (!process.env.SANDTAB_PACKAGES) throw new Error("Set SANDTAB_PACKAGES to a folder from scripts/science-packages.ts");
const rounds = Number(process.argv[2] ?? 3);
const server = await serveBench();
const profile = await Profile.launch(server.origin);
const indexUrl = `${server.origin}/pypi/simple/`;

try {
  const best = { sandtab: Infinity, stock: Infinity };
  for (let round = 0; round < rounds; round++) {
    for (const side of ["sandtab", "stock"] as const) {
      // A new tab, so that Sandtab's time includes loading its resolver.
      await profile.revisit();
      best[side] = Math.min(best[side], await profile.run("installSeaborn", side, indexUrl));
    }
  }
  const again = await profile.run("installSeabornAgain", indexUrl);
  const ratio = best.sandtab / best.stock;
  heading("work", "Sandtab, ms", "micropip, ms", "result", "target");
  row(
    "install seaborn over numpy, pandas and matplotlib",
    best.sandtab,
    best.stock,
    ratio,
    ratio > 1 ? "1, missed" : "1",
  );
  row(
    "the same in a second context",
    again.ms,
    "",
    `${again.requests} requests`,
    again.requests > 0 ? "0, missed" : "0",
  );
} finally {
  await profile.browser.close();
  await server.close();
}
