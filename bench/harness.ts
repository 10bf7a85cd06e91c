import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer, { type Browser, type CDPSession, type Connection } from "puppeteer-core";
import { build } from "rolldown";
import { chromiumArgs, findChromium } from "../scripts/browsers.js";
import { indexedFilesOf, loopbackIndex } from "../scripts/loopback-index.js";
import { type StaticServer, serveStatic } from "../scripts/static-server.js";
import type { Scenarios } from "./page/main.js";

const OUT = ".cache/bench";

export async function serveBench(): Promise<StaticServer> {
  await build({ input: ["bench/page/main.ts", "bench/page/stock-worker.ts"], output: { dir: OUT } });
  const mounts = {
    "/bench/": OUT,
    "/lib/": "dist/lib",
    "/stock/": "node_modules/pyodide",
    "/packages/": process.env.SANDTAB_PACKAGES ?? OUT,
  };
  const index = loopbackIndex(indexedFilesOf(process.env.SANDTAB_PACKAGES));
  return serveStatic(mounts, (request, response) => {
    if (request.url !== "/") return index(request, response);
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
  readonly longTasks: string[] = [];
  #tab: { targetId: string; session: CDPSession } | undefined;

  static async launch(origin: string): Promise<Profile> {
    const browser = await puppeteer.launch({
      executablePath: findChromium(),
      ignoreDefaultArgs: true,
      args: [...chromiumArgs, "--headless", "about:blank"],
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
    await sleep(this.#tab ? 2500 : 5000);
    const { targetInfo } = await root.send("Target.getTargetInfo", { targetId });
    this.#tab = { targetId, session: await (root.connection() as Connection).createSession(targetInfo) };
  }

  async run<K extends keyof Scenarios>(
    name: K,
    ...args: Parameters<Scenarios[K]>
  ): Promise<Awaited<ReturnType<Scenarios[K]>>> {
    const result = await this.evaluate(`scenarios.${name}(...${JSON.stringify(args)})`);
    const longTasks = (await this.evaluate("scenarios.longTasks()")) as number[];
    if (!args.includes("stock" as never)) this.longTasks.push(...longTasks.map((ms) => `${ms} ms in ${name}(${args})`));
    return result as never;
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

export function heading(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}
