// Says where the processor's time goes in a start. It counts each thread's own time, which other load hardly moves.

import { type Bench, heading, type Profile, row, type TraceEvent } from "./harness.js";

const CATEGORIES = ["toplevel", "devtools.timeline", "v8", "v8.wasm", "disabled-by-default-v8.wasm.detailed"];

/** The first pattern that an event's name fits says what its time was for. Time in nested events counts for those. */
const KINDS: [RegExp, string][] = [
  [/^wasm\.(CompileLazy|BaselineCompilation|TopTierCompilation)/, "compiling WebAssembly functions as they are called"],
  [/^wasm\.(Async|Sync)?Instantiate/, "instantiating WebAssembly"],
  [/^wasm\./, "reading and validating WebAssembly"],
  [/^v8\.(compile|parseOnBackground)/, "parsing scripts"],
  [/^(v8\.(run|callFunction|evaluateModule)|FunctionCall|RunMicrotasks|EvaluateScript)/, "running scripts and Python"],
];

export async function profileStarts({ profile }: Bench): Promise<void> {
  await profile.run("visit", "sandtab");
  await profile.revisit();
  await printProfile("a return visit", profile, () => profile.run("visitAndStay"));
  await profile.revisit();
  if (!process.env.SANDTAB_PACKAGES) return;
  await profile.run("wakeDataFrame");
  await profile.revisit();
  await printProfile("waking a DataFrame", profile, () => profile.run("wakeAndStay"));
  await profile.run("stopAll");
  await profile.revisit();
}

export async function printProfile(title: string, profile: Profile, work: () => Promise<unknown>): Promise<void> {
  const events = await profile.trace(CATEGORIES, work);
  const workers = events.filter(({ name, args }) => name === "thread_name" && args.name?.startsWith("DedicatedWorker"));
  const placeOf = ({ pid, tid }: TraceEvent) => {
    if (workers.some((it) => it.pid === pid && it.tid === tid)) return "the worker";
    return workers.some((it) => it.pid === pid) ? "the frame's other threads" : "the page and the browser";
  };

  const totals = new Map<string, number>();
  const add = (key: string, microseconds: number) => totals.set(key, (totals.get(key) ?? 0) + microseconds / 1000);
  const stacks = new Map<number, { end: number; key: string }[]>();
  const timed = events.filter((it) => it.tdur !== undefined);
  for (const event of timed.sort((a, b) => a.ts - b.ts || Number(b.dur) - Number(a.dur))) {
    const { name, tid, ts, dur = 0, tdur = 0 } = event;
    const stack = (stacks.get(tid) ?? []).filter(({ end }) => end > ts);
    const outer = stack.at(-1)?.key;
    const kind = KINDS.find(([pattern]) => pattern.test(name))?.[1];
    if (outer && !kind) continue;
    const key = `${placeOf(event)} | ${kind ?? "the browser's own work"}`;
    add(key, tdur);
    if (outer) add(outer, -tdur);
    stacks.set(tid, [...stack, { end: ts + dur, key }]);
  }
  heading(`${title}, in`, "spent on", "processor, ms");
  for (const [key, ms] of [...totals].sort((a, b) => b[1] - a[1])) if (ms >= 5) row(key, ms);
}
