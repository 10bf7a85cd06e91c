// The sections of the benchmark that measure memory and bytes, and how time grows with the work.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Bench, heading, row } from "./harness.js";

const MOST_LIVE_MB = 55;

function gzippedWithImports(file: string, seen = new Set<string>()): number {
  if (seen.has(file)) return 0;
  seen.add(file);
  const code = readFileSync(file, "utf8");
  const imports = [...code.matchAll(/(?:from|import)\s*"(\.[^"]+\.js)"/g)].map(([, path = ""]) =>
    join(dirname(file), path),
  );
  return imports.reduce((sum, path) => sum + gzippedWithImports(path, seen), gzipSync(code).length);
}

export async function memory({ profile }: Bench): Promise<void> {
  heading("for each of 8 Python contexts that import nothing", "MB", "target");
  await profile.revisit();
  await profile.run("churn", "python", 1);
  const before = await profile.footprint();
  await profile.run("addContexts", "python", 8);
  const liveMb = ((await profile.footprint()).memoryMb - before.memoryMb) / 8;
  row("live", liveMb, `${MOST_LIVE_MB}${liveMb > MOST_LIVE_MB ? ", missed" : ""}`);
  await profile.run("stopAll");
  await profile.revisit();
}

export async function size({ profile }: Bench): Promise<void> {
  heading("for each context with a few variables", "live, MB", "asleep, MB", "stored, MB");
  for (const language of ["python", "javascript"] as const) {
    await profile.run("churn", language, 1);
    const before = await profile.footprint();
    await profile.run("addContexts", language, 8);
    const live = await profile.footprint();
    await profile.run("reopen");
    const asleep = await profile.footprint();
    row(
      language,
      (live.memoryMb - before.memoryMb) / 8,
      (asleep.memoryMb - before.memoryMb) / 8,
      (await profile.run("census")).checkpointMb,
    );
    await profile.run("stopAll");
  }
  heading("script, with its static imports", "kB gzipped");
  const loaded = new Set<string>();
  const indexBytes = gzippedWithImports("dist/lib/index.js", loaded);
  const host = readdirSync("dist/lib/chunks").filter((name) => name.startsWith("core-"));
  const hostBytes = host.reduce((sum, name) => sum + gzippedWithImports(join("dist/lib/chunks", name), loaded), 0);
  row("index.js", indexBytes / 1000);
  row("the same with the host, which `createSandbox` loads", (indexBytes + hostBytes) / 1000);
}

export async function scale({ profile }: Bench): Promise<void> {
  heading("workspace", "start a context, ms", "a run that touches no file, ms");
  for (const [label, count, bytes] of [
    ["empty", 0, 0],
    ["100 files", 100, 1000],
    ["1,000 files", 1000, 1000],
    ["200 MB", 4, 50 * 2 ** 20],
  ] as const) {
    const { start, run } = await profile.run("withFiles", count, bytes);
    row(label, start, run);
  }
  heading("ten times the work", "small, ms", "large, ms");
  row(
    "10 and 100 JavaScript contexts, each",
    await profile.run("withContexts", "javascript", 10),
    await profile.run("withContexts", "javascript", 100),
  );
  row(
    "printing 50,000 and 500,000 lines",
    await profile.run("withLines", 50_000),
    await profile.run("withLines", 500_000),
  );
}
