import { Client } from "@modelcontextprotocol/client";
import { toolkit } from "sandtab/agents";
import { MessagePortTransport, serveMcp } from "sandtab/mcp";
import { expect, onTestFinished, test } from "vitest";
import { pdfOf } from "../support/pdf.js";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();

/** Calls a context's tools as Anthropic's models do. */
function asClaude(ctx) {
  const kit = toolkit(ctx, { tools: ["run_code", "bash", "edit"] });
  async function use(name, input, options) {
    const call = { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name, input };
    const [{ content }] = await kit.answer("anthropic", [call], options);
    const [{ text }, ...images] = content[0].content;
    return { text, images, isError: content[0].is_error };
  }
  return {
    kit,
    use,
    bash: async (command) => (await use("bash", { command })).text,
    edit: (input) => use("str_replace_based_edit_tool", input),
  };
}

async function picture(width, height, type) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").fillRect(0, 0, width, height);
  return canvas.convertToBlob({ type });
}

const decoded = ({ source }) =>
  createImageBitmap(new Blob([Uint8Array.from(atob(source.data), (it) => it.charCodeAt(0))]));

test.for(["python", "javascript"])("in %s, the shell and the editor see each other's work", async (language) => {
  const { bash, edit, use } = asClaude(await context(language));
  const make =
    "mkdir -p /mnt/data/r/.git && cd /mnt/data/r && touch .git/HEAD && echo 'echo one' > run.sh && chmod +x run.sh";
  expect(await bash(make)).toBe("[Changed files: r/run.sh: created]");
  await edit({ command: "str_replace", path: "/mnt/data/r/run.sh", old_str: "one", new_str: "two" });
  expect(await bash("./run.sh")).toBe("two\n");
  expect(await use("bash", { command: "echo out; echo err >&2; exit 3" })).toMatchObject({
    text: "out\nerr\n[Exit code 3]",
    isError: true,
  });
  const flood = await bash("seq 1000000");
  expect(flood).toMatch(/^1\n2\n.*left out.*\n1000000\n\[Some output was left out/s);
  expect(flood.length).toBeLessThan(16_300);
  expect((await edit({ command: "create", path: "r", file_text: "" })).text).toContain("it is a folder");
});

test.for(["python", "javascript"])("in %s, the editor reaches the shell's /tmp too", async (language) => {
  const ctx = await context(language);
  const { bash, edit, kit } = asClaude(ctx);
  const path = "/tmp/new/it's $(a).sh";
  expect((await edit({ command: "create", path, file_text: "echo één\r\n" })).text).toBe(`Created ${path}.`);
  await ctx.files.write("a.pdf", pdfOf([{ size: [72, 36], texts: [[9, 9, 12, "Hi"]] }]));
  await bash("chmod +x /tmp/new/*; pdftoppm -png -r 72 a.pdf /tmp/p; mv a.pdf /tmp; export PATH=/nowhere");
  await edit({ command: "str_replace", path, old_str: "één", new_str: "twee" });
  expect(await bash("/tmp/new/*")).toBe("twee\r\n");
  expect((await edit({ command: "view", path: "/tmp/new" })).text).toBe("/tmp/new/, two levels deep:\nit's $(a).sh");
  expect((await edit({ command: "view", path: "/tmp" })).text).toContain("\nnew/\nnew/it's");
  expect(await decoded((await edit({ command: "view", path: "/tmp/p-1.png" })).images[0])).toMatchObject({ width: 72 });
  expect((await edit({ command: "view", path: "/tmp/a.pdf" })).images).toHaveLength(1);
  expect((await edit({ command: "create", path: "/tmp/new", file_text: "" })).text).toContain("It is a folder");
  await bash("/bin/truncate -s 17M /tmp/large");
  expect((await edit({ command: "view", path: "/tmp/large" })).text).toContain("at most 16 MB");
  await kit.answer("openai-responses", [{ type: "apply_patch_call", operation: { type: "delete_file", path } }]);
  expect((await edit({ command: "view", path })).text).toContain(`File not found: ${path}`);
  expect(await ctx.files.list()).toEqual([]);
});

test("restart gives a new shell, and keeps the variables of cells", async () => {
  const ctx = await context("javascript");
  const { bash, use } = asClaude(ctx);
  await ctx.run("let kept = 7");
  const state = "env | grep -v -e OLDPWD -e SHLVL | sort; pwd; pgrep -c sleep";
  const fresh = await bash(state);
  await bash("sleep 999 & export A=1 PATH=/nowhere; /bin/mkdir d; cd d; /bin/rmdir ../d");
  expect((await use("bash", { restart: true })).text).toBe("The shell was restarted.");
  expect(await bash(state)).toBe(fresh);
  expect(await evaluate(ctx, "kept")).toBe("7");
});

test("a command streams its output, and stops at the signal or at the context's limit", async () => {
  const { kit, use } = asClaude(await context("javascript", { timeoutMs: 3000 }));
  const stop = new AbortController();
  const options = { signal: stop.signal, onOutput: ({ text }) => text === "up\n" && stop.abort() };
  expect((await use("bash", { command: "echo up; sleep 999" }, options)).text).toMatch(
    /^up\n.*interrupted\n\[Exit code 130\]$/,
  );
  const action = { commands: ["sleep 999"], timeout_ms: 200 };
  const [{ output }] = await kit.answer("openai-responses", [{ type: "shell_call", call_id: "c", action }]);
  expect(output).toMatchObject([{ outcome: { type: "timeout" } }]);
});

test("a command or an edit that is delivered again after a reload is not done again", async () => {
  const ctx = await context("javascript");
  const deliver = (call) => toolkit(ctx, { tools: ["bash", "edit"] }).call(call);
  const inputs = [
    ["bash", { command: "echo a >> log" }],
    ["edit", { command: "insert", path: "log", insert_line: 0, insert_text: "b" }],
  ];
  for (const [toolName, input] of inputs) {
    const call = { toolCallId: crypto.randomUUID(), toolName, input };
    await deliver(call);
    expect(await deliver(call)).toMatchObject({ code: "ALREADY_STARTED" });
  }
  expect(await ctx.files.readText("log")).toBe("b\na\n");
});

test("viewing a picture gives the picture, whatever its name, size and format", async () => {
  const ctx = await context("javascript");
  const { edit } = asClaude(ctx);
  await ctx.files.write("wide", await picture(4000, 1000, "image/webp"));
  await ctx.files.write("cut.png", (await picture(9, 9, "image/png")).slice(0, 20));
  const { images } = await edit({ command: "view", path: "wide" });
  expect(images).toMatchObject([{ source: { media_type: "image/png" } }]);
  expect(await decoded(images[0])).toMatchObject({ width: 1568, height: 392 });
  expect(await edit({ command: "view", path: "cut.png" })).toMatchObject({ isError: true, images: [] });

  const kit = toolkit(ctx, { tools: ["edit", "view_image"] });
  const call = {
    type: "function_call",
    call_id: "c",
    name: "view_image",
    arguments: '{"path":"wide","view_range":null}',
  };
  expect((await kit.answer("openai-responses", [call]))[0].output[1].image_url).toMatch(/^data:image\/png/);
});

test("viewing a PDF gives its pages, a few at a time, and leaves the workspace as it was", async () => {
  const ctx = await context("javascript");
  const { edit, bash } = asClaude(ctx);
  const path = "it's $(touch x) *.pdf";
  const pages = Array.from({ length: 10 }, (_, index) => ({
    size: [100 + 10 * index, 392],
    texts: [[9, 9, 12, "Hi"]],
  }));
  await ctx.files.write(path, pdfOf(pages));
  await ctx.files.write("d/cut.pdf", "%PDF-1.4\n");
  await bash("cd d; export PATH=/nowhere");
  const widths = async ({ images }) => (await Promise.all(images.map(decoded))).map(({ width }) => width);
  const first = await edit({ command: "view", path });
  expect(first.text).toBe("The PDF has 10 pages. Here are pages 1 to 8. To see more, give view_range [9, -1].");
  expect(await widths(first)).toEqual([400, 440, 480, 520, 560, 600, 640, 680]);
  expect(await widths(await edit({ command: "view", path, view_range: [9, -1] }))).toEqual([720, 760]);
  expect((await edit({ command: "view", path, view_range: [11, 11] })).text).toContain("has 10 pages");
  expect((await edit({ command: "view", path: "d/cut.pdf" })).text).toContain("damaged");
  expect((await ctx.files.list()).map((it) => it.path)).toEqual(["d", "d/cut.pdf", path]);
  const sync = `require("node:child_process").execSync("pdftotext -l 1 *.pdf -").toString().trim()`;
  expect(await evaluate(ctx, sync)).toBe("'Hi'");
});

test("an MCP client has bash and edit, with or without a context, and edits at once all count", async () => {
  const { port1, port2 } = new MessageChannel();
  const server = await serveMcp(sandbox, port1, { tools: ["bash", "edit"] });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new MessagePortTransport(port2));
  onTestFinished(() => Promise.all([client.close(), server.close()]));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["bash", "edit"]);
  const call = (name, args) => client.callTool({ name, arguments: args });

  await call("bash", { command: "mkdir m; cd m; printf '%s\\n' a b c > f" });
  await Promise.all(
    [..."abc"].map((it) => call("edit", { command: "str_replace", path: "m/f", old_str: it, new_str: it + it })),
  );
  expect((await call("bash", { command: "cat f" })).structuredContent).toMatchObject({
    stdout: "aa\nbb\ncc\n",
    exit_code: 0,
  });

  const other = await context("javascript");
  await other.files.write("p.jpg", await picture(8, 8, "image/jpeg"));
  const { content } = await call("edit", { command: "view", path: "p.jpg", context_id: other.id });
  expect(content[1]).toMatchObject({ type: "image", mimeType: "image/jpeg" });
  expect(await call("edit", { command: "view", path: "p.jpg" })).toMatchObject({ isError: true });
  expect(await call("bash", { command: "ls m", context_id: other.id })).toMatchObject({ isError: true });
});
