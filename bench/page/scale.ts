// How cost grows, and what is left behind.

import { openDB } from "idb";
import type { Context, Language, Sandbox } from "sandtab";
import { evaluate, openSandbox, quiet, repeat, time } from "./runners.js";

const best = async (tries: number, work: () => Promise<unknown>) => {
  const times: number[] = [];
  await repeat(tries, async () => times.push(await time(work)));
  return Math.min(...times);
};

/** Fills a workspace with files, then times starting a context in it and a run that touches none of them. */
export async function withFiles(count: number, bytes: number): Promise<{ start: number; run: number }> {
  await using sandbox = await openSandbox();
  const data = new Blob([new Uint8Array(bytes)]);
  await Promise.all(Array.from({ length: count }, (_, n) => sandbox.files("many").write(`d${n % 10}/f${n}`, data)));
  const create = () => sandbox.createContext({ name: "files", workspace: "many" });
  const start = await best(3, create);
  const context = await create();
  await quiet(1500);
  const run = (await best(10, () => repeat(100, () => evaluate(context, "1 + 1")))) / 100;
  await sandbox.deleteWorkspace("many");
  return { start, run };
}

/**
 * The mean time to create a context and set a variable, then wake it and read that once others have put it to sleep.
 */
export async function withContexts(language: Language, count: number): Promise<number> {
  await using sandbox = await openSandbox();
  const contexts: Context[] = [];
  const ms = await time(async () => {
    await repeat(count, async (n) => {
      contexts[n] = await sandbox.createContext({ name: "many", language, workspace: "many" });
      await evaluate(contexts[n], `v = ${n}`);
    });
    for (const [n, context] of contexts.entries()) {
      if ((await evaluate(context, "v")) !== String(n)) throw new Error(`Context ${n} came back wrong`);
    }
  });
  await sandbox.deleteWorkspace("many");
  return ms / count;
}

export async function withLines(count: number): Promise<number> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "lines" });
  return await best(3, () => evaluate(context, `for i in range(${count}): print("line", i)`));
}

export async function waitingSessions(count: number): Promise<void> {
  await using sandbox = await openSandbox();
  await sandbox
    .files("many")
    .write("s.py", "from sandtab import UI, Field\ndef main(n):\n    return [n, (yield UI('t', [Field('a')]))['a']]");
  await repeat(count, (n) =>
    sandbox.sessions.start({ filePath: "s.py", workspace: "many", sessionId: `s${n}`, params: { n } }),
  );
  await repeat(count, async (n) => {
    const { result } = await sandbox.sessions.resume(`s${n}`, { a: "x" });
    if (String(result) !== `${n},x`) throw new Error(`Session ${n} came back wrong`);
  });
  await sandbox.deleteWorkspace("many");
}

let held: Sandbox | undefined;

/** Opens a sandbox that stays open while the process is measured from outside. */
async function sandbox(): Promise<Sandbox> {
  held ??= await openSandbox();
  return held;
}

export async function addContexts(language: Language, count: number): Promise<void> {
  await repeat(count, async () =>
    evaluate(await (await sandbox()).createContext({ name: "held", language }), "a = 1; b = 'two'; c = [3]"),
  );
}

/** Closes the held sandbox and opens it again, which leaves its contexts asleep. */
export async function reopen(): Promise<void> {
  await held?.close();
  held = await openSandbox();
}

export async function stopAll(): Promise<void> {
  await (await sandbox()).deleteWorkspace("default");
}

export async function churn(language: Language, count: number): Promise<void> {
  await repeat(count, async () => {
    await using context = await (await sandbox()).createContext({ name: "churn", language });
    await evaluate(context, "v = 1");
  });
}

export async function manyRuns(language: Language, count: number): Promise<void> {
  await using context = await (await sandbox()).createContext({ name: "runs", language });
  await repeat(count, (n) => evaluate(context, `v = ${n}; v + 1`));
}

export async function census(): Promise<{ frames: number; locks: number; storedMb: number; checkpointMb: number }> {
  await sandbox();
  const db = await openDB("sandtab:default");
  const sizes = (await db.getAll("checkpoints")).map(({ data, pieces = [] }) =>
    [data, ...pieces].reduce((sum, { size }) => sum + size, 0),
  );
  db.close();
  return {
    frames: document.querySelectorAll("iframe").length,
    locks: (await navigator.locks.query()).held?.length ?? 0,
    storedMb: ((await navigator.storage.estimate()).usage ?? 0) / 2 ** 20,
    checkpointMb: Math.max(0, ...sizes) / 2 ** 20,
  };
}
