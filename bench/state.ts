// Measures checkpoints of a large heap, and the main thread among many files. It fails if a state comes back wrong. The
// arguments are the heap in megabytes and the number of files, and 0 leaves that part out.

import { heading, Profile, row, serveBench } from "./harness.js";

const [megabytes = 1024, count = 1000] = process.argv.slice(2).map(Number);
const target = (value: number, most: number) => `${most}${value > most ? ", missed" : ""}`;
const server = await serveBench();
const profile = await Profile.launch(server.origin);

try {
  if (megabytes > 0) {
    const { full, small, afterSmall, afterLarge, undoable, undo, wake } = await profile.run("largeState", megabytes);
    heading(`with ${megabytes} MB of variables`, "ms", "target");
    row("a full checkpoint", full, "");
    row("a checkpoint after a small run", small, target(small, Math.round(full / 10)));
    row("the longest run during that checkpoint", afterSmall, target(afterSmall, 100));
    row("the longest run during a full checkpoint", afterLarge, "");
    row("an undoable run that must wait for its snapshot", undoable, "");
    row("undo", undo, "");
    row("waking", wake, "");
  }
  if (count > 0) {
    heading(`with ${count} files`, "longest pause of the main thread, ms", "target");
    for (const [step, ms] of Object.entries(await profile.run("manyFiles", count))) row(step, ms, target(ms, 50));
  }
  console.log(`\nLong tasks: ${profile.longTasks.join("; ") || "none"}`);
} finally {
  await profile.browser.close();
  await server.close();
}
