import { SandboxTool } from "sandtab";
import { expect, test } from "vitest";
import * as z from "zod";
import { openSandbox, sharedSandbox } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();

/** Calls a tool that must succeed, and holds its answer to the schema that it publishes. */
async function call(name, args) {
  const answer = await sandbox.callTool(name, args);
  const { outputSchema } = sandbox.tools.find((tool) => tool.name === name);
  expect(answer.error).toBeUndefined();
  expect(z.fromJSONSchema({ ...outputSchema, additionalProperties: false }).parse(answer)).toEqual(answer);
  return answer;
}

test("the context tools", async () => {
  const { context_id, ...created } = await call("create_context", {
    name: "agent",
    language: "javascript",
    description: null,
  });
  expect(created).toMatchObject({ name: "agent", language: "javascript", description: "", status: "active" });
  expect(await call("run_code", { context_id, code: "console.log('hi'); 6 * 7" })).toMatchObject({
    stdout: "hi\n",
    stderr: "",
    success: true,
    result: "42",
  });
  const flood = await call("run_code", {
    context_id,
    code: "console.log('first'); for (;;) console.log('more')",
    timeout: 0.5,
  });
  expect(flood).toMatchObject({
    success: false,
    abort_reason: "timeout",
    truncated: true,
    stdout: expect.stringMatching(/^first/),
  });
  expect(JSON.stringify(flood).length).toBeLessThan(25_000);
  expect(await call("list_contexts", {})).toMatchObject({
    total: 1,
    contexts: [{ context_id, aborted_last_run: true }],
  });
  expect((await call("health_check")).contexts).toMatchObject([{ context_id, consecutive_aborts: 1 }]);
  expect(await call("stop_context", { context_id })).toEqual({
    context_id,
    status: "stopped",
    message: "Context stopped successfully",
  });
  expect(await sandbox.callTool("run_code", { context_id, code: "1" })).toEqual({
    error: `Context not found: ${context_id}`,
    code: "CONTEXT_NOT_FOUND",
  });
});

test("a bad call is an answer, not a rejection", async () => {
  const failures = [
    ["nope", {}, "INVALID_PARAMS", "nope"],
    ["__proto__", {}, "INVALID_PARAMS", "__proto__"],
    ["run_code", { context_id: "x" }, "INVALID_PARAMS", "code"],
    ["run_code", "text", "INVALID_PARAMS", "arguments"],
    ["create_context", { name: "" }, "INVALID_CONTEXT_NAME", "name"],
    ["create_context", { name: "a", language: "c" }, "INVALID_LANGUAGE", "language"],
    ["write_file", { path: "a", content: "%", encoding: "base64" }, "INVALID_PARAMS", "content"],
    ["read_file", { path: "../a" }, "PATH_NOT_ALLOWED", "../a"],
  ];
  for (const [name, args, code, word] of failures) {
    expect(await sandbox.callTool(name, args)).toEqual({ code, error: expect.stringContaining(word) });
  }
});

test("the file tools page through text without splitting a character, and carry binary in base64", async () => {
  const text = "a€🙂".repeat(5001);
  await call("write_file", { path: "d/long.txt", content: text });
  let read = "";
  for (let offset = 0; offset !== undefined; ) {
    const page = await call("read_file", { path: "d/long.txt", offset });
    read += page.content;
    offset = page.next_offset;
  }
  expect(read).toBe(text);
  await call("write_file", { path: "d/raw", content: "/wD+", encoding: "base64" });
  expect(await call("read_file", { path: "d/raw" })).toMatchObject({ content: "/wD+", encoding: "base64", size: 3 });
  await call("delete_file", { path: "d/long.txt" });
  expect(await call("list_files", { path: "d" })).toMatchObject({ total: 1, files: [{ path: "d/raw" }] });
});

test("the session tools", async () => {
  const content =
    'import { UI, Field } from "sandtab"; export function* main() { yield "intro"; return yield UI("t", [Field("a")]) }';
  await call("write_file", { path: "s.js", content });
  await call("invalidate_cache", {});
  const { session_id, ...started } = await call("start_session", { file_path: "s.js" });
  expect(started).toMatchObject({ status: "waiting_input", report: "intro\n", ui: { fields: [{ name: "a" }] } });
  expect(await call("resume_session", { session_id, user_input: { a: "x" } })).toMatchObject({
    status: "completed",
    result: { a: "x" },
  });
  expect(await call("cancel_session", { session_id })).toEqual(await call("get_session", { session_id }));
  expect(await call("list_sessions", {})).toMatchObject({ total: 1, sessions: [{ session_id, status: "completed" }] });
});

test("SandboxTool makes a context of its own at first use, and frees only that", async () => {
  const own = await openSandbox();
  await own.files().write("private.txt", "not for the model");
  const tool = new SandboxTool({ sandbox: own, language: "javascript" });
  expect(await own.listContexts()).toEqual([]);
  await tool.invoke({ action: "create_file", filename: "m.js", content: "export default 7" });
  expect(await tool.invoke({ action: "execute_code", content: "(await import('./m.js')).default" })).toMatchObject({
    success: true,
    result: "7",
  });
  expect(await tool.invoke({ action: "list_files" })).toMatchObject({ files: [{ path: "m.js" }] });
  expect(await tool.invoke({ action: "read_file" })).toEqual({
    code: "INVALID_PARAMS",
    error: "filename: required for read_file",
  });
  await tool[Symbol.asyncDispose]();
  expect(await own.listContexts()).toEqual([]);
  expect((await tool.invoke({ action: "get_status" })).code).toBe("SANDBOX_CLOSED");

  const given = await context("javascript");
  const borrower = new SandboxTool({ context: given });
  expect(await borrower.invoke({ action: "get_status" })).toMatchObject({
    context_id: given.id,
    language: "javascript",
  });
  await borrower.close();
  expect((await given.info()).status).toBe("active");
});

test("health counts the chosen aborts, alerts once, and clears on a success", async () => {
  const own = await openSandbox({ health: { consecutiveAborts: 1, reasons: ["timeout"] } });
  const alerts = [];
  own.on("alert", (alert) => alerts.push(alert));
  const ctx = await own.createContext({ name: "a", language: "javascript", timeoutMs: 20 });
  for (const code of ["typo", "for (;;);", "for (;;);", "for (;;);"]) await ctx.run(code);
  expect(await own.health()).toMatchObject({
    status: "critical",
    contexts: [{ abortsLastHour: 3, consecutiveAborts: 3, recoveryMs: null }],
  });
  await ctx.run("1", { timeoutMs: Infinity });
  const health = await own.health();
  expect(health).toMatchObject({
    status: "ok",
    alerts: [],
    contexts: [{ consecutiveAborts: 0, recoveryMs: expect.any(Number) }],
  });
  expect(health.contexts[0].aborts.map(({ reason }) => reason)).toEqual(["error", "timeout", "timeout", "timeout"]);
  expect(alerts).toEqual([{ level: "critical", contextId: ctx.id, message: "2 runs in a row were aborted" }]);
});
