// The providers' own forms of bash and edit, through their clients, over a shell that only repeats its command.

import { toolkit } from "sandtab/agents";
import { expect, test, vi } from "vitest";
import { isBuiltIn } from "../../../workers/system/resolve.js";
import { loops } from "../../support/agent-loops.js";
import { latestResults, serveModel } from "../../support/model-server.js";

const tools = ["run_code", "bash", "edit"];
const profile = {
  language: "python",
  network: [],
  memoryLimitMb: 512,
  pypi: true,
  npm: true,
  manual: "",
  timeoutMs: 9000,
};

function fakeContext(more = {}) {
  const exec = vi.fn(async (command) => ({
    stdout: command === "true" ? "" : `ran ${command}\n`,
    stderr: command === "fail" ? "no good" : "",
    exitCode: { fail: 3, sleep: 124 }[command] ?? 0,
    abortReason: command === "sleep" ? "timeout" : undefined,
    files: command === "write" ? [".git/index", "a.txt"].map((path) => ({ path, change: "created" })) : [],
  }));
  const files = { readBlob: async () => new Blob(["old\n"]), write: vi.fn() };
  return { id: "ctx-1", profile: { ...profile, ...more }, run() {}, exec, files, separateFiles: async () => {} };
}

test("each dialect has bash and edit in its own form", () => {
  const kit = toolkit(fakeContext(), { tools });
  expect(kit.definitions("anthropic").slice(1)).toEqual([
    { type: "bash_20250124", name: "bash" },
    { type: "text_editor_20250728", name: "str_replace_based_edit_tool" },
  ]);
  expect(kit.definitions("openai-responses").slice(1)).toEqual([
    { type: "shell", environment: { type: "local" } },
    { type: "apply_patch" },
  ]);
  expect(kit.definitions("openai-chat").map((it) => it.function.name)).toEqual(tools);
  expect(JSON.stringify(kit.tools)).not.toContain("context_id");
  const plain = toolkit(fakeContext(), { tools, providerTools: false });
  expect(plain.definitions("openai-responses").map((it) => it.name)).toEqual(tools);
  expect(toolkit(fakeContext()).instructions).toBe("");
});

test.for(Object.keys(loops))("%s: the model is told of the shell, runs commands and edits a file", async (name) => {
  const bash = (command) => ({ name: "bash", args: { command } });
  const edit = {
    name: "edit",
    args: { command: "str_replace", path: "/mnt/data/a", old_str: "old", new_str: "new" },
    operation: { type: "update_file", path: "a", diff: "@@\n-old\n+new\n" },
  };
  const model = await serveModel([{ calls: [bash("true"), bash("write"), bash("fail"), edit] }, { text: "Done." }]);
  const context = fakeContext();
  expect(await loops[name](toolkit(context, { tools }), model.url, "Go")).toBe("Done.");
  expect(JSON.stringify(model.requests[0].tools).match(/Lacks: apt/g)).toHaveLength(1);
  const told = latestResults(model.requests[1]);
  expect(told).toMatch(/ran write.*a\.txt: created.*ran fail.*no good.*\b3\b.*\/mnt\/data\/a\b/s);
  expect(told).not.toContain(".git");
  expect(await context.files.write.mock.calls[0][1].text()).toBe("new\n");
});

const shellCall = (action, more) => ({ type: "shell_call", call_id: "c", action, ...more });

test("OpenAI's shell gets a result for each command, within the context's time limit", async () => {
  const context = fakeContext();
  const action = { commands: ["fail", "sleep", "never"], timeout_ms: 60_000, max_output_length: 500 };
  const [result] = await toolkit(context, { tools }).answer("openai-responses", [shellCall(action)]);
  expect(result).toEqual({
    type: "shell_call_output",
    call_id: "c",
    max_output_length: 500,
    output: [
      { stdout: "ran fail\n", stderr: "no good", outcome: { type: "exit", exit_code: 3 } },
      { stdout: "ran sleep\n", stderr: expect.stringContaining("after 9 s"), outcome: { type: "timeout" } },
      { stdout: "", stderr: expect.stringContaining("Not run"), outcome: { type: "exit", exit_code: 1 } },
    ],
  });
  expect(context.exec.mock.calls.map(([, it]) => [it.timeoutMs, it.maxOutputChars])).toEqual(
    Array(2).fill([9000, 500]),
  );
});

test("a bad call, or one of a tool that was not offered, is refused in the provider's form", async () => {
  const context = fakeContext();
  const patch = { type: "apply_patch_call", call_id: "p", operation: { type: "delete_file", path: "a" } };
  const hosted = shellCall({ commands: ["ls"] }, { environment: { type: "container_reference" } });
  const kit = toolkit(context, { tools: ["bash"] });
  expect(
    await kit.answer("openai-responses", [shellCall({ commands: "ls" }), shellCall(), hosted, patch]),
  ).toMatchObject([
    ...Array(2).fill({ output: [{ stderr: expect.stringContaining("commands"), outcome: { exit_code: 1 } }] }),
    { type: "apply_patch_call_output", status: "failed", output: expect.stringContaining('no tool "edit"') },
  ]);
  const restart = { type: "tool_use", id: "t", name: "bash", input: { restart: true } };
  const [{ content }] = await toolkit(context).answer("anthropic", [restart]);
  expect(content).toMatchObject([
    { is_error: true, content: [{ text: expect.stringMatching(/^Error: There is no/) }] },
  ]);
  expect(context.exec).not.toHaveBeenCalled();
});

test("the shell has each program that its description names, and none that it denies", () => {
  const {
    instructions,
    tools: [bash],
  } = toolkit(fakeContext(), { tools: ["bash"] });
  expect(bash.description).toBe(instructions);
  const named = (label) =>
    new RegExp(`${label}: (.*?)\\.(\\s|$)`)
      .exec(instructions)[1]
      .split(", ")
      .filter((it) => !it.includes(" "));
  expect(named("Has").length).toBeGreaterThan(10);
  expect(named("Has").filter((name) => !isBuiltIn(name))).toEqual([]);
  expect(named("Lacks").filter(isBuiltIn)).toEqual([]);
});

test("a description that a long list of origins makes too long goes on in the command's", () => {
  const network = Array.from({ length: 80 }, (_, index) => `https://host-${index}.example`);
  const [bash] = toolkit(fakeContext({ network }), { tools: ["bash"] }).tools;
  expect(bash.description.length).toBeLessThanOrEqual(1024);
  expect(bash.inputSchema.properties.command.description).toContain(network.join(", "));
});
