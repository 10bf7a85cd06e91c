import { marked } from "marked";
import { toStrictJsonSchema } from "openai/lib/transform";
import { linksAsPaths, toolkit } from "sandtab/agents";
import { beforeEach, expect, test, vi } from "vitest";
import { Grants } from "../../../src/functions/grants.js";
import { SandboxError } from "../../../src/protocol/errors.js";
import { toolsOf } from "../../../src/tools/call-tool.js";
import { loops, streamedCallIds } from "../../support/agent-loops.js";
import { pictures, serveModel } from "../../support/model-server.js";

const PNG = btoa(`${"\x89PNG".padEnd(16)}\0\0\0\x01\0\0\0\x01`);
const manual = Array.from({ length: 60 }, (_, n) => `tools.function_${n}(q: str) -> Any`).join("\n");
const profile = { language: "python", network: [], memoryLimitMb: 512, pypi: false, manual };

// Node decodes no pictures. tests/agents scales real ones.
beforeEach(() => void vi.stubGlobal("createImageBitmap", async () => ({ width: 1, height: 1, close() {} })));

/** The real tools, over a context that prints its code back, and shows a picture for "plot". */
function fakes(stored = {}) {
  const files = {
    write: vi.fn(),
    async readBlob(path) {
      if (path in stored) return new Blob([stored[path]]);
      throw new SandboxError("FILE_NOT_FOUND", path);
    },
  };
  const run = vi.fn(async (code) => {
    const outputs = code === "plot" ? [{ output_type: "display_data", data: { "image/png": PNG } }] : [];
    return { success: true, stdout: code, stderr: "", result: null, durationMs: 1, files: [], outputs };
  });
  const context = { id: "ctx-1", profile, files, run, separateFiles: async () => {} };
  const start = vi.fn(async () => ({ outputs: [] }));
  const sandbox = { files: () => files, getContext: async () => context, sessions: { start } };
  return {
    sandbox: Object.assign(
      sandbox,
      toolsOf(() => sandbox, profile, new Grants()),
    ),
    context,
    files,
    start,
  };
}

const chatCall = (id, name, args) => ({ id, type: "function", function: { name, arguments: args } });
const resultsOf = async (kit, ...calls) => (await kit.answer("openai-chat", calls)).map((it) => JSON.parse(it.content));

test.for(Object.keys(loops))("%s: the SDK sends the tools, the results and a picture as a picture", async (name) => {
  const call = (code) => ({ name: "run_code", args: { context_id: "ctx-1", code, timeout: null } });
  const model = await serveModel([{ calls: [call("first"), call("plot")] }, { text: "Done." }]);
  const { sandbox, context } = fakes();
  expect(await loops[name](toolkit(sandbox), model.url, "Go")).toBe("Done.");
  expect(context.run.mock.calls.map(([code]) => code)).toEqual(["first", "plot"]);
  expect(JSON.stringify(model.requests[0].tools)).toContain("Memory: 512 MB");
  expect(JSON.stringify(model.requests[0].tools).match(/tools\.function_\d+\(q: str\) -> Any/g)).toHaveLength(60);
  expect(pictures[name].in(model.requests[1])).toBe(PNG);
  expect(JSON.stringify(model.requests[1]).split(PNG)).toHaveLength(2);
  expect(JSON.stringify(model.requests[1])).toMatch(/stdout\W+first/);
});

test("every description fits Azure OpenAI as it is, and loses nothing", () => {
  const { sandbox, context } = fakes();
  for (const tools of [sandbox.tools, toolkit(sandbox).tools, toolkit(context).tools]) {
    expect(Math.max(...tools.map(({ description }) => description.length))).toBeLessThanOrEqual(1024);
    expect(JSON.stringify(tools).match(/tools\.function_\d+\(q: str\) -> Any/g)).toHaveLength(60);
  }
});

test("OpenAI's own conversion to strict mode finds nothing to change", () => {
  const tools = toolkit(fakes().sandbox).definitions("openai-responses");
  for (const { parameters } of tools) expect(toStrictJsonSchema(structuredClone(parameters))).toEqual(parameters);
  const { language } = tools[0].parameters.properties;
  expect(language).toMatchObject({ type: ["string", "null"], enum: expect.arrayContaining(["python", null]) });
});

test("the scripted model refuses what the services do", async () => {
  const kit = toolkit(fakes().context);
  const refusal = async (loop, changes) => {
    const model = await serveModel([{ calls: [{ name: "run_code", args: { code: "plot" } }] }, { text: "Done." }]);
    return loops[loop]({ ...kit, ...changes }, model.url, "Go").catch((error) => error.message);
  };
  const answerAs = (dialect) => ({ answer: (_, calls) => kit.answer(dialect, calls) });
  expect(await refusal("gemini", answerAs("gemini-2"))).toContain("No other part may follow");
  expect(await refusal("gemini-2", answerAs("gemini"))).toContain("parts is not supported");
  const whole = { definitions: () => [{ type: "function", function: { name: "run_code", description: manual } }] };
  expect(await refusal("openai-chat", whole)).toContain("characters of 1024");
  const reversed = { answer: async (...args) => (await kit.answer(...args)).reverse() };
  expect(await refusal("openai-chat", reversed)).toContain("No tool message follows");
  expect(await refusal("anthropic", { answer: () => [{ role: "user", content: "Hm" }] })).toContain("must begin with");
});

test("fillers mean absent, and objects may come as JSON text", async () => {
  const { sandbox, context, files, start } = fakes();
  const session = { file_path: "a.py", func_name: "", params: '{"n": 0}', inputs: ['{"a": ""}'], packages: null };
  await resultsOf(
    toolkit(sandbox),
    chatCall("a", "run_code", '{"context_id": "c", "code": "", "timeout": 0}'),
    chatCall("b", "write_file", '{"path": "/mnt/data/e", "content": "", "encoding": "", "workspace": ""}'),
    chatCall("c", "start_session", JSON.stringify(session)),
  );
  expect(context.run).toHaveBeenCalledWith("", expect.objectContaining({ timeoutMs: 120_000 }));
  expect(files.write).toHaveBeenCalledWith("e", new Uint8Array());
  expect(start.mock.calls[0][0]).toEqual({
    filePath: "a.py",
    params: { n: 0 },
    inputs: [{ a: "" }],
    sessionId: expect.any(String),
  });
});

test("a bad call gets an error to act on, and runs nothing", async () => {
  const { sandbox, context, files } = fakes();
  const results = await resultsOf(
    toolkit(sandbox, { tools: ["run_code"] }),
    chatCall("a", "run_code", '{"code": "print('),
    chatCall("b", "write_file", '{"path": "a", "content": "b"}'),
    chatCall("c", "run_code", "[1]"),
    chatCall("d", "run_code", ""),
    null,
  );
  expect(results.map(({ error }) => error)).toEqual([
    expect.stringMatching(/not valid JSON.*Nothing was run.*shorter calls/),
    'There is no tool "write_file". There are: run_code',
    expect.stringContaining("expected object"),
    expect.stringContaining("code"),
  ]);
  expect(context.run).not.toHaveBeenCalled();
  expect(files.write).not.toHaveBeenCalled();
  expect(await toolkit(context).answer("gemini", undefined)).toEqual([]);
  expect(() => toolkit(Promise.resolve(context))).toThrow("await");
});

/** How many times code runs if its call comes twice at once, and then once more. */
async function runsOf(toolCallId) {
  const { context } = fakes();
  const kit = toolkit(context);
  const call = () => kit.call({ toolCallId, toolName: "run_code", input: { code: "n += 1" } });
  await Promise.all([call(), call()]);
  await call();
  return context.run.mock.calls.length;
}

test.for([
  "call_0",
  "0",
  "run_code:0",
  "functions.run_code:12",
  "functions_run_code_0",
  "functionsruncode0",
  "chatcmpl-tool-0",
  "toolCallNumber3",
  "call_00000000000000000001",
])("the id %s is counted, so a later turn's call with the same code runs", async (id) => {
  expect(await runsOf(id)).toBe(2);
});

test.for([
  "call_Qx7TzLm2VbRn8KdWp4YsHc6J",
  "toolu_01FqZr8TnWk3LbXv7HdMy2Pe",
  "chatcmpl-tool-9f3c1a7be2d4486fa05b",
  "call_0_5d1e7c3a-2b9f-4e68-a1c4-7f0d3b92e6a8",
  "k7PzQ2mXb",
])("the id %s is random, so its call runs once", async (id) => {
  expect(await runsOf(id)).toBe(1);
});

const AGAIN = { calls: [{ id: "call_0", name: "run_code", args: { code: "n += 1" } }] };

test.for(Object.keys(loops))("%s: the same counted call in the next turn runs again", async (name) => {
  const { context } = fakes();
  await loops[name](toolkit(context), (await serveModel([AGAIN, AGAIN, { text: "Done." }])).url, "Go");
  expect(context.run).toHaveBeenCalledTimes(2);
});

test.for(Object.keys(streamedCallIds))("%s: the page gets unique ids, and the model its own", async (name) => {
  const model = await serveModel([AGAIN, AGAIN, { text: "Done." }]);
  expect(new Set(await streamedCallIds[name](toolkit(fakes().context), model.url)).size).toBe(2);
  expect(model.requests[2].messages.flatMap((it) => it.tool_call_id ?? [])).toEqual(["call_0", "call_0"]);
});

test("a call with no id always runs, and one that was cancelled in the queue runs when it comes again", async () => {
  expect(await runsOf(undefined)).toBe(3);
  const kit = toolkit(fakes().context);
  const call = { toolCallId: crypto.randomUUID(), toolName: "run_code", input: { code: "a" } };
  expect((await kit.call(call, { signal: AbortSignal.abort() })).error).toContain("cancelled");
  expect((await kit.call(call)).stdout).toBe("a");
});

test("a picture that cannot be decoded gives way to a note", async () => {
  vi.stubGlobal("createImageBitmap", () => Promise.reject(new Error("The source image could not be decoded")));
  const results = await resultsOf(toolkit(fakes().context), chatCall("a", "run_code", '{"code": "plot"}'));
  expect(results).toMatchObject([{ stdout: "plot", note: "1 of the pictures could not be decoded." }]);
});

test("links are found however a model writes them", async () => {
  const names = ["a.xlsx", "my report (2).pdf", "é 1.csv", "100%.txt", "d/x.html"];
  const kit = toolkit(fakes(Object.fromEntries(names.map((name) => [name, name]))).context);
  const found = await kit.linkedFiles(`[a](sandbox:/mnt/data/a.xlsx "A") and [b](sandbox:/mnt/data/my report (2).pdf),
    [c](sandbox:///mnt/data/%C3%A9%201.csv), [d](<sandbox:/mnt/data/100%.txt>), [no](sandbox:/mnt/data/invented.csv).
    See sandbox:/mnt/data/d/x.html. Or sandbox:/mnt/data/a.xlsx`);
  expect(await Promise.all(found.map((file) => file.text()))).toEqual(names);
  expect(found.map(({ type }) => type).slice(-2)).toEqual(["text/plain", "application/octet-stream"]);
  await expect(kit.download("sandbox:/mnt/data/invented.csv")).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
});

test.for([
  ["a (2).csv", "[a (2).csv](sandbox:/mnt/data/a (2).csv)"],
  ["a (2).csv", String.raw`[a](sandbox:/mnt/data/a \(2\).csv "A")`],
  ["a [v2].csv", "[a [v2].csv](<sandbox:///mnt/data/a [v2].csv>)"],
  ["é 1.png", "![é](sandbox:/mnt/data/%C3%A9%201.png)"],
])("the link to %s survives Markdown: %s", async ([name, link]) => {
  const kit = toolkit(fakes({ [name]: "" }).context);
  const html = marked.parseInline(linksAsPaths(`(${link})`));
  const [, target] = html.match(/^\((?:<a href|<img src)="([^"]+)".*>\)$/);
  expect((await kit.download(target)).name).toBe(name);
  expect(await kit.linkedFiles(link)).toMatchObject([{ name }]);
});

test("a bare link keeps its own brackets, and not the sentence's", async () => {
  const kit = toolkit(fakes({ "a(2)[x].csv": "" }).context);
  const reply = "It is done (see sandbox:/mnt/data/a(2)[x].csv).";
  expect(await kit.linkedFiles(reply)).toMatchObject([{ name: "a(2)[x].csv" }]);
  expect(linksAsPaths(reply)).toBe(reply);
});

test("a context's toolkit offers undo_run when it is named, and a call that comes twice undoes one run", async () => {
  const undo = vi.fn(async () => ({ names: ["df"], message: "Back." }));
  const kit = toolkit({ ...fakes().context, undo }, { tools: ["run_code", "undo_run"] });
  expect(kit.tools[1].inputSchema).toEqual({ type: "object", properties: {}, required: [] });
  const call = chatCall("call_1", "undo_run", "{}");
  expect(await resultsOf(kit, call, call)).toEqual(Array(2).fill({ names: ["df"], message: "Back." }));
  expect(undo).toHaveBeenCalledOnce();
});
