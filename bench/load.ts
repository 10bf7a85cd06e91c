// Puts the library under load and prints what is left behind. It fails if any result comes back wrong.

import { heading, Profile, row, serveBench } from "./harness.js";

const cycles = Number(process.argv[2] ?? 1000);
const server = await serveBench();
const profile = await Profile.launch(server.origin);

async function measure(label: string, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  const { memoryMb, pageHeapMb, workers } = await profile.footprint();
  const { frames, locks, storedMb } = await profile.run("census");
  row(label, seconds, frames, workers, locks, pageHeapMb, memoryMb, storedMb);
}

try {
  heading("after", "seconds", "frames", "workers", "locks", "page heap, MB", "browser, MB", "stored, MB");
  await measure("one context of each language", () =>
    profile.run("churn", "python", 1).then(() => profile.run("churn", "javascript", 1)),
  );
  for (const [language, label] of [
    ["javascript", "JavaScript"],
    ["python", "Python"],
  ] as const) {
    await measure(`${cycles.toLocaleString("en")} ${label} cycles of create, run, stop`, () =>
      profile.run("churn", language, cycles),
    );
    await measure(`10,000 runs in one ${label} context`, () => profile.run("manyRuns", language, 10_000));
  }
  await measure("100 Python contexts, each put to sleep and woken", () => profile.run("withContexts", "python", 100));
  await measure("50 waiting Python sessions, each resumed", () => profile.run("waitingSessions", 50));
} finally {
  await profile.browser.close();
  await server.close();
}
