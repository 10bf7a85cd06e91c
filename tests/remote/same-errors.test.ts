import { connectSandbox, createSandbox } from "sandtab";
import { afterAll, expect, inject, test } from "vitest";

const embedUrl = `${inject("siteUrl")}embed.html`;
const options = { persist: false, packagesUrl: inject("packagesUrl") };
const sides = await Promise.all(
  [createSandbox, (options) => connectSandbox(embedUrl, options)].map(async (open) => {
    const sandbox = await open(options);
    return { open, sandbox, context: await sandbox.createContext({ name: "same", language: "javascript" }) };
  }),
);
afterAll(() => Promise.all(sides.map(({ sandbox }) => sandbox.close())));

const calls = {
  "open options": ({ open }, bad) => open({ ...options, maxWorkers: bad }),
  "sandbox name": ({ open }, bad) => open({ ...options, name: bad }),
  packagesUrl: ({ open }, bad) => open({ packagesUrl: bad }),
  "context options": ({ sandbox }, bad) => sandbox.createContext(bad),
  "context name": ({ sandbox }, bad) => sandbox.createContext({ name: bad }),
  language: ({ sandbox }, bad) => sandbox.createContext({ name: "a", language: bad }),
  functions: ({ sandbox }, bad) => sandbox.createContext({ name: "a", functions: { f: [bad] } }),
  packages: ({ sandbox }, bad) => sandbox.prefetch([bad]),
  id: ({ sandbox }, bad) => sandbox.getContext(bad),
  workspace: async ({ sandbox }, bad) => sandbox.files(bad),
  path: ({ sandbox }, bad) => sandbox.files().read(bad),
  data: ({ sandbox }, bad) => sandbox.files().write("a", bad),
  event: async ({ sandbox }, bad) => sandbox.on(bad, () => {}),
  session: ({ sandbox }, bad) => sandbox.sessions.start({ filePath: "none.js", params: { bad } }),
  code: ({ context }, bad) => context.run(bad),
  stdin: ({ context }, bad) => context.run("1", { stdin: [bad] }),
  signal: ({ context }, bad) => context.run("1", { signal: bad }),
  fork: ({ context }, bad) => context.fork({ description: bad }),
};
const badValues = [
  null,
  -1,
  1n,
  () => 1,
  Symbol(),
  Promise.resolve(),
  new WeakMap(),
  new (class Point {})(),
  new Map(),
];

test.for(Object.entries(calls))("a bad %s is refused in the same words by both clients", async ([, call]) => {
  for (const bad of badValues) {
    const [local, remote] = await Promise.all(
      sides.map((side) =>
        call(side, bad).then(
          () => "accepted",
          ({ name, code, message }) => ({ name, code, message }),
        ),
      ),
    );
    expect(local).toMatchObject({ name: "SandboxError" });
    expect(remote).toEqual(local);
  }
});

test("a fork answers for the functions that it inherits, and their failures reach the guest", async () => {
  const functions = { double: (n) => n * 2, link: () => new URL("http://127.0.0.1/"), big: () => 1n };
  const code = `import { call } from "sandtab"; [await call("double", 4), await call("link"), await call("big").catch(String)]`;
  const results = [];
  for (const { sandbox } of sides) {
    await using parent = await sandbox.createContext({ name: "parent", language: "javascript", functions });
    await using fork = await parent.fork();
    results.push((await fork.run(code)).result);
  }
  expect(results[0]).toMatch(/8,\s+'http:\/\/127.0.0.1\/',.*BigInt/s);
  expect(results[1]).toBe(results[0]);
});
