import type { Context } from "sandtab";
import { openSandbox, time } from "./runners.js";

async function succeed(context: Context, command: string): Promise<string> {
  const { exitCode, stdout, stderr } = await context.exec(command);
  if (exitCode !== 0) throw new Error(`${command}: ${stderr}`);
  return stdout;
}

/** For each command, its best time and its output. They run in a JavaScript context that has the file `log`. */
export async function shellTimes(log: string, commands: string[], rounds: number): Promise<[number, string][]> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "shell", language: "javascript" });
  await context.files.write("log", log);
  const results: [number, string][] = [];
  for (const command of commands) {
    const stdout = await succeed(context, command);
    let best = Infinity;
    for (let round = 0; round < rounds; round++) best = Math.min(best, await time(() => succeed(context, command)));
    results.push([best, stdout]);
  }
  return results;
}

/** The best time of `git status` in the clean repository that a script makes. */
export async function gitStatusTime(script: string, rounds: number): Promise<number> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "git", language: "javascript" });
  await succeed(context, script);
  if (!(await succeed(context, "git status")).includes("working tree clean"))
    throw new Error("git status found changes");
  let best = Infinity;
  for (let round = 0; round < rounds; round++) best = Math.min(best, await time(() => succeed(context, "git status")));
  return best;
}
