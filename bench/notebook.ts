// The longest tasks of the page's main thread while a notebook of 500 cells opens, scrolls and takes typing.
// Run `npm run build:site`, then `npx tsx bench/notebook.ts`. It fails if a task takes more than 50 ms.

import { mkdirSync, writeFileSync } from "node:fs";
import { chromium, type Page } from "playwright";
import { chromiumArgs, findChromium } from "../scripts/browsers.js";
import { serveStatic } from "../scripts/static-server.js";
import { heading, row } from "./harness.js";

const [CELLS, LIMIT_MS] = [500, 50];
/** Long enough for Python and Monaco to finish starting. */
const SETTLE_MS = 3000;
/** Shown, but not held to the limit: its longest tasks load the page's own code, whatever the notebook. */
const RELOAD = "reload the page";
const TRACE = ".cache/notebook-trace.json";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** These three are in microseconds. The last is the thread's own processor time. */
  ts: number;
  dur?: number;
  tdur?: number;
}

function cellAt(n: number): object {
  const metadata = {};
  if (n % 3 === 0)
    return { cell_type: "markdown", metadata, source: `## Part ${n}\nText with $x_{${n}} = \\frac{a}{b}$.` };
  const table = `<table>${"<tr><td>1<td>2<td>3".repeat(5)}</table>`;
  const output =
    n % 3 === 1
      ? { output_type: "stream", name: "stdout", text: "line\n".repeat(5) }
      : { output_type: "display_data", metadata, data: { "text/html": table } };
  const source = `def f(x):\n    return x * ${n}\n\nf(2)`;
  return { cell_type: "code", metadata, source, execution_count: n, outputs: [output] };
}

/** Playwright's own selectors search the page on the thread that is being measured, and are slow at it. */
function waitFor(page: Page, selector: string, count = 1): Promise<unknown> {
  return page.waitForFunction(`document.querySelectorAll("${selector}").length >= ${count}`, null, { polling: 200 });
}

const steps: Record<string, (page: Page) => Promise<unknown>> = {
  async open(page) {
    const cells = Array.from({ length: CELLS }, (_, n) => cellAt(n));
    const buffer = Buffer.from(JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells }));
    await chooser.setFiles({ name: "Long.ipynb", mimeType: "application/json", buffer });
    await waitFor(page, ".cell", CELLS);
  },
  async scroll(page) {
    await page.mouse.move(700, 400);
    const isAtEnd = "document.querySelector('.add-cell').getBoundingClientRect().top < innerHeight";
    while (!(await page.evaluate(isAtEnd))) await page.mouse.wheel(0, 500);
  },
  async "move between cells"(page) {
    await page.evaluate("document.querySelector('.cells > .cell:nth-last-child(2)').focus()");
    for (let step = 0; step < 9; step++) await page.keyboard.press("ArrowUp", { delay: 100 });
  },
  async type(page) {
    await page.keyboard.press("Enter");
    await waitFor(page, ".monaco-editor.focused");
    await page.keyboard.type("# the quick brown fox jumps over a dog\n", { delay: 100 });
  },
  async [RELOAD](page) {
    await page.reload();
    await waitFor(page, ".cell", CELLS);
  },
};

const server = await serveStatic({ "/": "dist/site" });
const args = [...chromiumArgs, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await chromium.launch({ executablePath: findChromium(), args });
const page = await browser.newPage();
await page.goto(server.origin);
await waitFor(page, ".monaco-editor");
await page.waitForTimeout(SETTLE_MS);
const [chooser] = await Promise.all([
  page.waitForEvent("filechooser"),
  page.getByRole("button", { name: "Open an .ipynb file" }).click(),
]);

const categories = ["devtools.timeline", "disabled-by-default-devtools.timeline", "blink.user_timing"];
await browser.startTracing(page, { categories });
for (const [name, step] of Object.entries(steps)) {
  await page.evaluate(`performance.mark("${name}")`);
  await step(page);
  await page.waitForTimeout(500);
}
const trace = await browser.stopTracing();
await Promise.all([browser.close(), server.close()]);
mkdirSync(".cache", { recursive: true });
writeFileSync(TRACE, trace);

const events: TraceEvent[] = JSON.parse(String(trace)).traceEvents;
const marks = events.filter(({ name }) => Object.hasOwn(steps, name)).sort((a, b) => a.ts - b.ts);
heading(`${CELLS} cells`, "longest task, ms", "its processor time, ms", `tasks over ${LIMIT_MS} ms`);
for (const [index, mark] of marks.entries()) {
  const end = marks[index + 1]?.ts ?? Number.POSITIVE_INFINITY;
  const tasks = events
    .filter(({ name, pid, tid }) => name === "RunTask" && pid === mark.pid && tid === mark.tid)
    .filter(({ ts }) => ts >= mark.ts && ts < end)
    .map(({ dur = 0, tdur = 0 }) => ({ ms: dur / 1000, processorMs: tdur / 1000 }))
    .sort((a, b) => b.ms - a.ms);
  if (!tasks[0]) throw new Error(`The trace has no task for "${mark.name}".`);
  const long = tasks.filter(({ ms }) => ms > LIMIT_MS).length;
  row(mark.name, tasks[0].ms, tasks[0].processorMs, long);
  if (long > 0 && mark.name !== RELOAD) process.exitCode = 1;
}
console.log(`\nChrome's Performance panel opens the trace, ${TRACE}.`);
