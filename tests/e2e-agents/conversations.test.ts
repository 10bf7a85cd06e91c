// The SDKs' clients run here, and the toolkit in a tab over the built library.

import { readFileSync } from "node:fs";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { loops } from "../support/agent-loops.js";
import { serveModel } from "../support/model-server.js";
import { realPackages } from "../support/package-index.js";
import { launchChromium, loadSandbox, serveLibrary } from "../support/pages.js";
import { ANALYSIS, expectAnalysis, SALES } from "./analysis.js";
import { kitInTab } from "./kit-in-tab.js";

const url = await serveLibrary();
const page = await (await launchChromium()).newPage();

async function load() {
  await loadSandbox(page, url, realPackages());
  await page.evaluate(`import("./lib/agents.js").then(async ({ toolkit }) => {
    globalThis.context = await sandbox.createContext({ name: "chat", key: "chat" });
    globalThis.kit = toolkit(context);
  })`);
}
await load();

const inTab = (method, ...args) => page.evaluate(([method, args]) => kit[method](...args), [method, args]);

test.for(Object.keys(loops))("%s: a CSV goes in, and a chart and a workbook come out", async (name) => {
  const path = await page.evaluate(async (text) => {
    for (const { path } of await context.files.list()) await context.files.remove(path);
    await context.run("totals = None");
    return kit.upload(new File([text], "sales.csv"));
  }, SALES);
  expect(path).toBe("/mnt/data/sales.csv");
  const model = await serveModel(ANALYSIS);
  const reply = await loops[name](await kitInTab(page, name), model.url, `Which region earned the most in ${path}?`);
  const workbook = await page.evaluate(async (reply) => {
    const [file] = await kit.linkedFiles(reply);
    return file ? [...new Uint8Array(await file.arrayBuffer())] : [];
  }, reply);
  expect(workbook, JSON.stringify(model.requests.at(-1)).slice(-3000)).not.toEqual([]);
  expectAnalysis(name, model.requests, Uint8Array.from(workbook));
});

test("the example that the manual opens with does the same", async () => {
  const [, example] = readFileSync("docs/reference/agents.md", "utf8").match(/```ts\n(.*?)```/s);
  const model = await serveModel(ANALYSIS);
  const { chat } = new OpenAI({ apiKey: "unused", baseURL: model.url });
  await page.exposeFunction("create", (request) => chat.completions.create(request));
  const workbook = await page.evaluate(`(async () => {
    const [lib, { toolkit }] = await Promise.all([import("./lib/index.js"), import("./lib/agents.js")]);
    const createSandbox = () => lib.createSandbox(${JSON.stringify({ name: "manual", ...realPackages() })});
    const [openai, model, messages] = [{ chat: { completions: { create } } }, "scripted", []];
    const file = new File([${JSON.stringify(SALES)}], "sales.csv");
    ${example.replace(/^import .*/gm, "")}
    return [...new Uint8Array(await downloads[0].arrayBuffer())];
  })()`);
  expectAnalysis("openai-chat", model.requests, Uint8Array.from(workbook));
});

test("what the description claims is true", async () => {
  const run = async (code) => {
    const result = await inTab("call", { toolName: "run_code", input: { code, timeout: 100 } });
    expect(result.success, result.stderr).toBe(true);
    return result;
  };
  expect((await run("import numpy as np\nnp.array([1]).dtype.name")).result).toBe("'int64'");
  const { files } = await run(`!pip install -q python-docx
import docx
docx.Document().save("/mnt/data/a.docx")
plt.plot([1, 2])
plt.savefig("/mnt/data/a.pdf")
plt.close()`);
  expect(files.map(({ path }) => path)).toEqual(["a.docx", "a.pdf"]);
  const { displays } = await run(
    `import plotly.express as px\npx.bar(totals, x="region", y="revenue", title="Sales").show()`,
  );
  expect(displays).toEqual(['[Plotly chart "Sales" for the user: x=region; y=revenue; bar (3 points)]']);
});

test("a call that comes again after a reload is not run again", async () => {
  const call = {
    toolCallId: crypto.randomUUID(),
    toolName: "run_code",
    input: { code: "open('log', 'a').write('x')" },
  };
  expect(await inTab("call", call)).toMatchObject({ success: true });
  await load();
  expect(await inTab("call", call)).toMatchObject({ code: "ALREADY_STARTED" });
  expect(await page.evaluate(() => context.files.readText("log"))).toBe("x");
});

test("two chats made as the manual makes one are apart, after a reload too", async () => {
  const [opening] = readFileSync("docs/reference/agents.md", "utf8").match(/^const kit = .*/m);
  const start = (text) =>
    page.evaluate(`import("./lib/agents.js").then(async ({ toolkit }) => {
      ${opening}
      await kit.upload(new File(["${text}"], "report.txt"));
      return (await sandbox.listContexts())[0].id;
    })`);
  const ids = [await start("A"), await start("B")];
  await load();
  const seen = (id) =>
    page.evaluate(`import("./lib/agents.js").then(async ({ toolkit }) => {
      const input = { code: "import os\\n[open(name).read() for name in os.listdir()]" };
      return (await toolkit(await sandbox.getContext("${id}")).call({ toolName: "run_code", input })).result;
    })`);
  expect([await seen(ids[0]), await seen(ids[1])]).toEqual(["['A']", "['B']"]);
});
