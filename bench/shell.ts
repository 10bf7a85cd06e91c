// Measures the shell's programs beside the machine's own, on a log of 200,000 lines and on two repositories.
// The argument is the number of rounds.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compare, compareHeading, Profile, serveBench } from "./harness.js";

const WORK = {
  "`grep -c`": "grep -c 'ERROR.*items' log",
  "An awk sum by key": "awk '{ sum[$4] += $6 } END { for (key in sum) print key, sum[key] }' log | sort",
  "`sed -E`": String.raw`sed -E 's/user([0-9]+) (\S+)/\2 \1/' log | tail -n 1`,
  "`cut`, `sort`, `uniq -c`, `sort -rn`": "cut -d' ' -f4 log | sort | uniq -c | sort -rn",
};
const [TRUE, PYTHON] = ["true", "python -c pass"];

/** Makes a repository with 50 small files to a folder. */
const repositoryOf = (files: number) => `git init -q -b main r${files}; cd r${files}; mkdir d{1..${files / 50}}
for folder in *; do seq -f "$folder %g" 50 | split -l 1 - $folder/f; done
git add -A; git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm all`;

const rounds = Number(process.argv[2] ?? 5);
const log = Array.from({ length: 200_000 }, (_, line) => {
  const n = Math.imul(line, 2654435761) >>> 8;
  const time = new Date(1.7e12 + line * 1000).toISOString();
  return `${time} ${["INFO", "WARN", "ERROR"][n % 3]} GET user${n % 997} /api/items/${n % 5003} ${n % 900}\n`;
}).join("");

const folder = mkdtempSync(join(tmpdir(), "sandtab-bench-"));
writeFileSync(join(folder, "log"), log);

function native(command: string): [ms: number, stdout: string] {
  const start = performance.now();
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8" };
  const stdout = execFileSync("bash", ["--norc", "-c", command], { cwd: folder, env, encoding: "utf8" });
  return [performance.now() - start, stdout];
}

const server = await serveBench();
const profile = await Profile.launch(server.origin);
try {
  const commands = [...Object.values(WORK), TRUE, PYTHON];
  const times = await profile.run("shellTimes", log, commands, rounds);
  const ours = (command: string) => times[commands.indexOf(command)] as [number, string];
  compareHeading("the machine's");
  for (const [work, command] of Object.entries(WORK)) {
    const [ms, stdout] = ours(command);
    if (stdout !== native(command)[1]) throw new Error(`${command} gave another answer than the machine's`);
    compare(work, ms, Math.min(...Array.from({ length: rounds }, () => native(command)[0])), 5);
  }
  for (const files of [2000, 20_000]) {
    native(repositoryOf(files));
    const ms = await profile.run("gitStatusTime", repositoryOf(files), rounds);
    const theirs = Math.min(...Array.from({ length: rounds }, () => native(`git -C r${files} status`)[0]));
    compare(`\`git status\`, ${files.toLocaleString("en")} files`, ms, theirs, 10);
  }
  compareHeading("a Python child");
  compare('A warm `exec("true")`', ours(TRUE)[0], ours(PYTHON)[0], 0.05);
} finally {
  await profile.browser.close();
  await server.close();
  rmSync(folder, { recursive: true });
}
