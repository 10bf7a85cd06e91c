// The sections of the benchmark that time a start. Each round has a new browser profile: a first visit, then returns.

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type StaticServer, serveStatic } from "../scripts/static-server.js";
import { type Bench, compare, compareHeading, Profile, ROUNDS, serveBench, VENDORED } from "./harness.js";
import { buildJupyterLite } from "./jupyterlite.js";
import { printProfile } from "./profile.js";

const SLOW_BITS_PER_SECOND = 20e6;
const packages = process.env.SANDTAB_PACKAGES;

type Note = (name: string, ms: number) => void;

/** Runs the rounds in turn, so that noise hits both sides alike, and gives the best time under each name. */
async function bestOf(...rounds: [origin: string, round: (profile: Profile, note: Note) => Promise<void>][]) {
  const best = new Map<string, number>();
  const note: Note = (name, ms) => best.set(name, Math.min(ms, best.get(name) ?? Infinity));
  for (let count = 0; count < ROUNDS; count++) {
    for (const [origin, round] of rounds) {
      const profile = await Profile.launch(origin);
      await round(profile, note).finally(() => profile.browser.close());
    }
  }
  return (name: string) => best.get(name) ?? Number.NaN;
}

export async function start({ origin }: Bench): Promise<void> {
  const slow = await serveBench(SLOW_BITS_PER_SECOND);
  const visits = (side: "sandtab" | "stock") => async (profile: Profile, note: Note) => {
    note(`${side} first`, await profile.run("visit", side));
    for (let count = side === "stock" ? 1 : 2; count > 0; count--) {
      await profile.revisit();
      note(`${side} return`, await profile.run("visit", side));
    }
    if (side === "stock") return;
    note("cycle", await profile.run("cycles", 10));
    note("spare", await profile.run("withSpare", false));
  };
  const slowVisit = (side: "sandtab" | "stock") => async (profile: Profile, note: Note) =>
    note(`${side} slow`, await profile.run("visit", side));
  const ms = await bestOf(
    [origin, visits("sandtab")],
    [origin, visits("stock")],
    [slow.origin, slowVisit("sandtab")],
    [slow.origin, slowVisit("stock")],
  ).finally(slow.close);
  compareHeading();
  compare("Python to a first result, first visit", ms("sandtab first"), ms("stock first"), 0.5);
  compare("the same at 20 Mbit/s, with compression", ms("sandtab slow"), ms("stock slow"), 0.7);
  compare("a return visit", ms("sandtab return"), ms("stock return"), 0.2);
  compare("a new context, with a spare worker ready", ms("spare"), ms("stock return"), 0.02);
  compare("create, run and stop, back to back, each", ms("cycle"), ms("stock return"), 0.2);
}

export async function pandas({ origin }: Bench): Promise<void> {
  if (!packages) return console.log("\nSet SANDTAB_PACKAGES to a folder with pandas to measure it too.");
  const options = ["--preload", "pandas", "--from", packages, "--index", "off"];
  execFileSync(process.execPath, ["dist/lib/cli.js", "vendor", VENDORED, ...options]);
  const visits = (side: "sandtab" | "stock") => async (profile: Profile, note: Note) => {
    note(`${side} first`, await profile.run("pandasVisit", side));
    await profile.revisit();
    note(`${side} return`, await profile.run("pandasVisit", side));
    if (side === "stock") return;
    note("spare", await profile.run("withSpare", true));
    await profile.run("wakeDataFrame");
    await profile.revisit();
    note("wake", await profile.run("wakeDataFrame"));
  };
  const ms = await bestOf([origin, visits("sandtab")], [origin, visits("stock")]);
  compareHeading();
  compare("pandas from `vendor --preload`, first visit", ms("sandtab first"), ms("stock first"), 0.5);
  compare("the same on a return visit", ms("sandtab return"), ms("stock return"), 0.2);
  compare("the same with a spare worker ready", ms("spare"), ms("stock return"), 0.2);
  compare("waking a context that holds a DataFrame", ms("wake"), ms("stock return"), 0.08);
}

/** Presses the first Run button of the welcome notebook as soon as it is there, and waits for that cell to finish. */
const PLAYGROUND = `{
  let cell, hasRun;
  globalThis.hasResult = () => {
    const isBusy = cell?.ariaBusy === "true";
    hasRun ||= isBusy;
    if (cell) return hasRun && !isBusy && cell.textContent.includes("9973");
    const run = document.querySelector('[aria-label="Run cell"]');
    cell = run?.closest(".cell");
    run?.click();
  };
}`;

/** The console runs the code in its address. */
const JUPYTERLITE = `globalThis.hasResult = () => document.querySelector(".jp-OutputArea-output")?.textContent.trim() === "2";`;

function servePlayground(): Promise<StaticServer> {
  const env = { ...process.env, SANDTAB_PACKAGES: packages, SANDTAB_PYPI: "off", SANDTAB_NPM: "off" };
  execFileSync("npx", ["vite", "build", "--outDir", ".cache/bench-site", "--emptyOutDir"], { env, stdio: "pipe" });
  return serveStatic({ "/": ".cache/bench-site" });
}

/** A page is given time to store what its next visit needs. */
const leave = (profile: Profile) => sleep(3500).then(() => profile.revisit());

export async function playground(): Promise<void> {
  if (!packages) return console.log("\nSet SANDTAB_PACKAGES to measure the playground beside JupyterLite too.");
  const ours = await servePlayground();
  const theirs = await serveStatic({ "/": buildJupyterLite(packages) });
  const visits = (side: string, url: string, script: string) => async (profile: Profile, note: Note) => {
    note(`${side} first`, await profile.timeToResult(url, script));
    await leave(profile);
    note(`${side} return`, await profile.timeToResult(url, script));
  };
  const ms = await bestOf(
    ["about:blank", visits("ours", `${ours.origin}/`, PLAYGROUND)],
    ["about:blank", visits("theirs", `${theirs.origin}/repl/index.html?kernel=python&code=1%2B1`, JUPYTERLITE)],
  ).finally(() => Promise.all([ours.close(), theirs.close()]));
  compareHeading();
  compare("the playground to a first result, over JupyterLite: first visit", ms("ours first"), ms("theirs first"), 0.2);
  compare("the same on a return visit", ms("ours return"), ms("theirs return"), 0.1);
}

export async function playgroundProfile({ profile }: Bench): Promise<void> {
  if (!packages) return console.log("\nSet SANDTAB_PACKAGES to profile the playground too.");
  const { origin, close } = await servePlayground();
  const visit = () => profile.timeToResult(`${origin}/`, PLAYGROUND);
  try {
    await visit();
    await leave(profile);
    await printProfile("a return to the playground", profile, visit);
  } finally {
    await profile.revisit();
    await close();
  }
}
