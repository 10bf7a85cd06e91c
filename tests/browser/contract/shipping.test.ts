import { toolkit } from "sandtab/agents";
import { describe, expect, test } from "vitest";
import { client, openSandbox } from "../../support/sandbox.js";

const MB = 2 ** 20;

describe("maxWorkspaceMb", () => {
  test("refuses the page's write that would pass it, in each workspace by itself", async () => {
    const sandbox = await openSandbox({ maxWorkspaceMb: 1 });
    const files = sandbox.files();
    await files.write("a", new Uint8Array(MB - 1));
    await files.write("b", "1");
    const refusal = { code: "LIMIT_EXCEEDED", message: expect.stringContaining("limit of 1 MB") };
    await expect(files.write("b", "12")).rejects.toMatchObject(refusal);
    expect(await files.readText("b")).toBe("1");
    await files.move("a", "folder/a");
    await sandbox.files("other").write("a", new Uint8Array(MB));
    await files.remove("folder");
    await files.write("b", new Uint8Array(MB));
    await expect(files.write("c", "1")).rejects.toMatchObject(refusal);
  });

  test("lets a workspace that is already over it shrink, and not grow", async () => {
    const unlimited = await openSandbox();
    await unlimited.files().write("a", new Uint8Array(3 * MB));
    const files = (await openSandbox({ name: unlimited.testName, maxWorkspaceMb: 1 })).files();
    await expect(files.write("b", "1")).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
    await files.write("a", new Uint8Array(2 * MB));
    await unlimited.files().remove("a");
    await files.write("b", new Uint8Array(MB));
  });

  const fillers = {
    python: "open('kept', 'w').write('x')\nopen('big', 'wb').write(bytes(2**21))",
    javascript: "const fs = require('fs'); fs.writeFileSync('kept', 'x'); fs.writeFileSync('big', Buffer.alloc(2**21))",
  };
  test.each(Object.entries(fillers))("is a full disk to %s and its shell", async (language, code) => {
    const context = await (await openSandbox({ maxWorkspaceMb: 1 })).createContext({ name: "full", language });
    expect((await context.run(code)).error.message).toMatch(/no space left on device/i);
    expect(await context.files.readText("kept")).toBe("x");
    expect((await context.exec("yes > big")).stderr).toContain("No space left on device");
    const moved = await context.exec("rm big; head -c 2000000 /dev/zero > /tmp/big && mv /tmp/big .");
    expect(moved.stderr).toContain("No space left on device");
    const rewritten = await context.exec("for n in 1 2 3; do head -c 900000 /dev/zero > big; done");
    expect(rewritten).toMatchObject({ exitCode: 0, stderr: "", files: [{ path: "big", size: 900_000 }] });
  });
});

test("the run event tells of each run and command once, with how it ended", async () => {
  const sandbox = await openSandbox();
  const events = [];
  sandbox.on("run", (event) => events.push(event));
  const context = await sandbox.createContext({ name: "audited", language: "javascript" });
  await context.run("1");
  await context.run("throw new RangeError('no')");
  await context.run("for (;;);", { timeoutMs: 50 });
  await context.exec("echo > a; exit 3");
  await sandbox.callTool("run_code", { context_id: context.id, code: "2" });
  await context.stop();
  await context.run("3").catch(() => {});
  await expect
    .poll(() => events)
    .toMatchObject([
      {
        contextId: context.id,
        kind: "cell",
        source: "1",
        outcome: "success",
        requestedAt: expect.stringMatching(/Z$/),
      },
      { outcome: "error", error: "RangeError: no" },
      { outcome: "timeout" },
      { kind: "command", source: "echo > a; exit 3", outcome: "error", exitCode: 3, files: ["a"] },
      { source: "2", outcome: "success" },
      { source: "3", outcome: "rejected" },
    ]);
});

test("deleting a sandbox leaves nothing in any of the site's stores", async () => {
  const stores = async () => ({
    databases: (await indexedDB.databases()).map(({ name }) => name).filter((it) => it.includes(sandbox.testName)),
    keys: Object.keys(localStorage).filter((it) => it.includes(sandbox.testName)),
    caches: await caches.keys(),
  });
  const before = await caches.keys();
  const sandbox = await openSandbox();
  const context = await sandbox.createContext({ name: "chat", language: "javascript" });
  await toolkit(context).call({ toolCallId: crypto.randomUUID(), toolName: "run_code", input: { code: "let a = 1" } });
  expect((await stores()).caches).toHaveLength(before.length + 1);
  await client.erase(sandbox.testName);
  await sandbox.close();
  expect(await stores()).toEqual({ databases: [], keys: [], caches: before });
});
