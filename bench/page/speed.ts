// The timed work. Each function gives milliseconds.

import type { Language, SandboxOptions } from "sandtab";
import {
  evaluate,
  openSandbox,
  quiet,
  type Runner,
  repeat,
  type Side,
  sandtabRunner,
  stockRunner,
  time,
} from "./runners.js";

const DATA_FRAME = "import pandas as pd\ndf = pd.DataFrame({'a': range(10_000)})\nint(df.a.sum())";
const PANDAS = { packagesUrl: "/vendored/", preload: { packages: ["pandas"] } };

async function firstResult(start: () => Runner | Promise<Runner>, code = "1 + 1"): Promise<number> {
  let runner: Runner | undefined;
  const ms = await time(async () => {
    runner = await start();
    await runner.run(code);
  });
  await runner?.stop();
  return ms;
}

/** The time to a page's first result, including the import of the library. */
export async function visit(side: Side): Promise<number> {
  if (side === "stock") return firstResult(stockRunner);
  return sandtabVisit({});
}

/** Only the timed part of `visit`, for a trace. The sandbox is left open. */
export async function visitAndStay(): Promise<void> {
  await (await sandtabRunner(await openSandbox())).run("1 + 1");
}

/** The same for `wakeDataFrame`. */
export async function wakeAndStay(): Promise<void> {
  await evaluate(await (await openSandbox()).createContext({ name: "frame", key: "frame" }), "int(df.a.sum())");
}

async function sandtabVisit(options: SandboxOptions, code?: string): Promise<number> {
  let close = async () => {};
  const ms = await firstResult(async () => {
    const sandbox = await openSandbox(options);
    close = sandbox.close;
    return sandtabRunner(sandbox);
  }, code);
  await quiet(500);
  await close();
  return ms;
}

export async function withSpare(withPandas: boolean): Promise<number> {
  await using sandbox = await openSandbox(withPandas ? PANDAS : { preload: {} });
  await firstResult(() => sandtabRunner(sandbox));
  await quiet(withPandas ? 2000 : 1000);
  return await firstResult(() => sandtabRunner(sandbox), withPandas ? DATA_FRAME : undefined);
}

/** The time to a first DataFrame, with pandas in `preload` but no wait for the spare worker to be ready. */
export async function pandasVisit(side: Side): Promise<number> {
  if (side === "stock") return firstResult(() => stockRunner("python", ["pandas"]), DATA_FRAME);
  return sandtabVisit(PANDAS, DATA_FRAME);
}

/** The time to wake a context that holds a DataFrame. The first call creates the context, so discard its time. */
export async function wakeDataFrame(): Promise<number> {
  await using sandbox = await openSandbox();
  const context = await sandbox.createContext({ name: "frame", key: "frame" });
  if ((await context.info()).state !== "asleep") await evaluate(context, DATA_FRAME);
  return await time(() => evaluate(context, "int(df.a.sum())"));
}

/** The mean time to start a context, run `1 + 1` and stop it. */
export async function cycles(count: number): Promise<number> {
  await using sandbox = await openSandbox();
  return (await time(() => repeat(count, () => firstResult(() => sandtabRunner(sandbox))))) / count;
}

/** The time of one run on each side, from the best of several alternating rounds. */
export async function steady(
  language: "python" | "javascript",
  code: string,
  runsInRound: number,
  rounds: number,
): Promise<Record<Side, number>> {
  await using sandbox = await openSandbox();
  const runners = { sandtab: await sandtabRunner(sandbox, language), stock: stockRunner(language) };
  const best = { sandtab: Infinity, stock: Infinity };
  await repeat(rounds, async () => {
    for (const side of ["stock", "sandtab"] as const) {
      best[side] = Math.min(
        best[side],
        (await time(() => repeat(runsInRound, () => runners[side].run(code)))) / runsInRound,
      );
    }
  });
  await Promise.all([runners.sandtab.stop(), runners.stock.stop()]);
  return best;
}

const ECHO: Partial<Record<Language, string>> = {
  python: 'from sandtab import on, send\non("ping", lambda data, _: send("pong", data))',
  javascript: 'import { on, send } from "sandtab"; on("ping", (data) => send("pong", data))',
};

/** A message to a listener and its reply, beside a run of `1 + 1`. Each is the best of ten rounds, taken in turn. */
export async function messageRoundTrip(language: Language): Promise<{ message: number; run: number }> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "echo", language });
  await evaluate(context, ECHO[language] ?? "");
  let replies = 0;
  context.on("pong", () => replies++);
  const best = { message: Infinity, run: Infinity };
  await repeat(10, async () => {
    best.run = Math.min(best.run, (await time(() => repeat(200, () => evaluate(context, "1 + 1")))) / 200);
    best.message = Math.min(best.message, (await time(() => repeat(200, (n) => context.send("ping", n)))) / 200);
  });
  if (replies !== 2000) throw new Error(`${replies} of 2000 messages were answered`);
  return best;
}

/** From `interrupt()` to the result: the worst of ten. */
export async function stopLatency(language: Language, code: string): Promise<number> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "stop", language });
  let worst = 0;
  await repeat(10, async (round) => {
    const run = context.run(code);
    await quiet(200 + 11 * round);
    worst = Math.max(worst, await time(() => Promise.all([context.interrupt(), run])));
  });
  return worst;
}

/** The same three loops one after another, and then in three threads: the best of five rounds. */
export async function busyThreads(): Promise<{ serial: number; threaded: number }> {
  await using sandbox = await openSandbox();
  await using context = await sandbox.createContext({ name: "threads" });
  await evaluate(context, "from threading import Thread\ndef spin(): return sum(i * i % 7 for i in range(1_000_000))");
  const ways = {
    serial: "for _ in range(3): spin()",
    threaded: "team = [Thread(target=spin) for _ in range(3)]\nfor t in team: t.start()\nfor t in team: t.join()",
  };
  const best = { serial: Infinity, threaded: Infinity };
  await repeat(5, async () => {
    for (const way of ["serial", "threaded"] as const) {
      best[way] = Math.min(best[way], await time(() => evaluate(context, ways[way])));
    }
  });
  return best;
}
