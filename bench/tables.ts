// Measures the table viewer on a million rows. Run `npm run build:lib`, then
// `SANDTAB_PACKAGES=<the folder of scripts/science-packages.ts> npx tsx bench/tables.ts`.

import { heading, Profile, row, serveBench } from "./harness.js";

if (!process.env.SANDTAB_PACKAGES) throw new Error("Set SANDTAB_PACKAGES to a folder that holds pandas.");
const server = await serveBench();
const profile = await Profile.launch(server.origin);
try {
  const results = await profile.run("viewTable");
  heading("1,000,000 rows, median of 3", "viewer, ms", "beside, ms", "ratio");
  for (const [name, viewerMs, otherMs] of results) row(name, viewerMs, otherMs, viewerMs / otherMs);
} finally {
  await profile.browser.close();
  await server.close();
}
