import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer, { type Browser, type CDPSession, type Connection } from "puppeteer-core";
import { build } from "rolldown";
import { chromiumArgs, findChromium } from "../scripts/browsers.js";
import { indexedFilesOf, loopbackIndex } from "../scripts/loopback-index.js";
import { type Interceptor, type StaticServer, serveStatic } from "../scripts/static-server.js";
import type { Scenarios } from "./page/main.js";
import { slowLink } from "./slow-link.js";

export interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds, as are its duration and its thread's share of that. */
  ts: number;
  dur?: number;
  tdur?: number;
  args: { name?: string };
}

/** What a section is given: the benchmark's server, and a browser that has its page open. */
export interface Bench {
  origin: string;
  profile: Profile;
}

/** How many times each start is measured. */
export const ROUNDS = Number(process.env.SANDTAB_BENCH_ROUNDS ?? 1);

const OUT = ".cache/bench";
/** What `sandtab vendor --preload` makes for the benchmark. */
export const VENDORED = ".cache/bench-packages";
/** Every benchmark serves itself, so a request for anywhere else is a mistake. */
const LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

const longTasks: string[] = [];

/** With `bitsPerSecond`, files come compressed and at that rate. */
export async function serveBench(bitsPerSecond?: number, registry?: Interceptor): Promise<StaticServer> {
  await build({ input: ["bench/page/main.ts", "bench/page/stock-worker.ts"], output: { dir: OUT } });
  const mounts = {
    "/bench/": OUT,
    "/lib/": "dist/lib",
    "/stock/": "node_modules/pyodide",
    "/packages/": process.env.SANDTAB_PACKAGES ?? OUT,
    "/vendored/": VENDORED,
  };
  const link = bitsPerSecond ? slowLink(mounts, bitsPerSecond) : undefined;
  const index = loopbackIndex(indexedFilesOf(process.env.SANDTAB_PACKAGES));
  return serveStatic(mounts, (request, response) => {
    if (request.url !== "/")
      return link?.(request, response) || registry?.(request, response) || index(request, response);
    response
      .writeHead(200, { "Content-Type": "text/html" })
      .end('<!doctype html><script type="module" src="/bench/main.js"></script>');
    return true;
  });
}

/**
 * Chromium with a new profile on disk and its real process model, which the driver's default flags would change. The
 * driver is kept from attaching to pages, as it would then pause and instrument every frame and worker.
 */
export class Profile {
  /** Of every profile so far. */
  readonly longTasks = longTasks;
  #tab: { targetId: string; session: CDPSession } | undefined;

  static async launch(origin: string): Promise<Profile> {
    const browser = await puppeteer.launch({
      executablePath: findChromium(),
      ignoreDefaultArgs: true,
      args: [...chromiumArgs, ...LOOPBACK_ONLY, "--headless", "about:blank"],
      targetFilter: (target) => target.type() === "browser",
      waitForInitialPage: false,
      protocolTimeout: 3_600_000,
    });
    const profile = new Profile(browser, await browser.target().createCDPSession(), origin);
    await profile.revisit();
    return profile;
  }

  private constructor(
    readonly browser: Browser,
    private readonly root: CDPSession,
    private readonly origin: string,
  ) {}

  /** In a new tab, once the old one's processes have gone, and the compiled code that they held with them. */
  async revisit(): Promise<void> {
    const { root } = this;
    const { targetId } = await root.send("Target.createTarget", { url: this.origin });
    if (this.#tab) await root.send("Target.closeTarget", { targetId: this.#tab.targetId });
    await sleep(this.#tab ? 1500 : 2500);
    const { targetInfo } = await root.send("Target.getTargetInfo", { targetId });
    this.#tab = { targetId, session: await (root.connection() as Connection).createSession(targetInfo) };
  }

  async run<K extends keyof Scenarios>(
    name: K,
    ...args: Parameters<Scenarios[K]>
  ): Promise<Awaited<ReturnType<Scenarios[K]>>> {
    const result = await this.evaluate(`scenarios.${name}(...${JSON.stringify(args)})`);
    const durations = (await this.evaluate("scenarios.longTasks()")) as number[];
    if (!args.includes("stock" as never)) longTasks.push(...durations.map((ms) => `${ms} ms in ${name}(${args})`));
    return result as never;
  }

  /** Opens a page in the tab, and gives the time at which the `hasResult` that `script` defines first said true. */
  async timeToResult(url: string, script: string): Promise<number> {
    const watch = `globalThis.resultAt = new Promise((resolve, reject) => {
      const check = () => hasResult() && (observer.disconnect(), resolve(performance.now()));
      const observer = new MutationObserver(check);
      observer.observe(document, { attributes: true, childList: true, subtree: true });
      setTimeout(() => reject(new Error("No result: " + document.body.innerText)), 120_000);
    })`;
    await this.#page.send("Page.enable");
    await this.#page.send("Page.addScriptToEvaluateOnNewDocument", {
      source: `if (top === self) { ${script}; ${watch} }`,
    });
    await this.#page.send("Page.navigate", { url });
    return (await this.evaluate("resultAt")) as number;
  }

  async trace(includedCategories: string[], work: () => Promise<unknown>): Promise<TraceEvent[]> {
    const { root } = this;
    const batches: unknown[][] = [];
    root.on("Tracing.dataCollected", ({ value }) => void batches.push(value));
    await root.send("Tracing.start", { traceConfig: { includedCategories } });
    await work();
    await Promise.all([
      new Promise((resolve) => root.once("Tracing.tracingComplete", resolve)),
      root.send("Tracing.end"),
    ]);
    return batches.flat() as TraceEvent[];
  }

  async evaluate(expression: string): Promise<unknown> {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.#page.send("Runtime.evaluate", options);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }

  get #page(): CDPSession {
    return this.#tab?.session as CDPSession;
  }

  /** After a collection: the proportional set size of all the browser's processes (Linux only), and its workers. */
  async footprint(): Promise<{ memoryMb: number; pageHeapMb: number; workers: number }> {
    await sleep(4000);
    const [page, browser] = [this.#page, this.root];
    await page.send("HeapProfiler.collectGarbage");
    await sleep(1000);
    const { processInfo } = await browser.send("SystemInfo.getProcessInfo");
    const rollups = await Promise.all(
      processInfo.map(({ id }) => readFile(`/proc/${id}/smaps_rollup`, "utf8").catch(() => "Pss: 0")),
    );
    const memoryMb = rollups.reduce((sum, text) => sum + Number(text.match(/^Pss:\s+(\d+)/m)?.[1] ?? 0), 0) / 1024;
    const workers = (await browser.send("Target.getTargets")).targetInfos.filter(
      ({ type }) => type === "worker",
    ).length;
    return { memoryMb, pageHeapMb: (await page.send("Runtime.getHeapUsage")).usedSize / 2 ** 20, workers };
  }
}

/** Prints a row of a Markdown table. */
export function row(...cells: (string | number)[]): void {
  const format = (cell: string | number) =>
    typeof cell === "string" ? cell : Number(cell.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 });
  console.log(`| ${cells.map(format).join(" | ")} |`);
}

let lastHeading = "";

/** Sections whose columns are the same share one table. */
export function heading(...cells: string[]): void {
  if (cells.join() === lastHeading) return;
  lastHeading = cells.join();
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}

export function compareHeading(other = "stock"): void {
  heading("work", "Sandtab, ms", `${other}, ms`, "ratio", "target");
}

export function compare(work: string, sandtab: number, other: number, target: number): void {
  row(work, sandtab, other, sandtab / other, `${target}${sandtab / other > target ? ", missed" : ""}`);
}
