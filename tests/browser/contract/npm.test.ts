import { expect, test } from "vitest";
import { testRegistry } from "../../support/package-index.js";
import { evaluate, openSandbox } from "../../support/sandbox.js";

async function open(registry = testRegistry(), { allow, name, ...options } = {}) {
  const sandbox = await openSandbox({ name, indexes: { npm: registry.url, allow } });
  const create = (more) => sandbox.createContext({ name: "npm", language: "javascript", ...options, ...more });
  return { sandbox, create };
}

const messageOf = async (context, code) => (await context.run(code)).error?.message;

test("an import or a require fetches its package, by range, tag and export conditions", async () => {
  const registry = testRegistry();
  const context = await (await open(registry)).create();
  const imports = `import { shout, uses, fail, spin } from "@acme/shout"; import greet from "greet"; import dual from "dual";
    import { version } from "npm:greet@next"`;
  await evaluate(context, imports);
  const code = `[shout("you"), uses, greet.version, version, require("greet@~1.0").version, dual, require("dual"), require("dual/parts/a")].join()`;
  expect(await evaluate(context, code)).toBe(
    "'HELLO YOU,1.2.0,2.0.0,3.0.0-beta.1,1.0.0,module in browser,script in browser,its own data'",
  );
  expect(await messageOf(context, "import 'dual/web.js'")).toContain('have no "./web.js"');
  expect((await context.run("fail()")).error.traceback).toContain("node_modules/@acme/shout@1.0.0/main.js:5:9");
  expect((await context.run("spin()", { timeoutMs: 200 })).error.name).toBe("TimeoutError");
  expect(await evaluate(context, "uses")).toBe("'1.2.0'");
  expect((await registry.requests()).filter((it) => it.cookie || it.referer)).toEqual([]);
});

test("packages and install choose what a bare name means, and a package sees no cell's variables", async () => {
  const context = await (await open(testRegistry("old"))).create({ packages: ["plugin"] });
  await evaluate(context, "const window = 3, process = 4; const plugin = require('plug' + 'in')");
  expect(
    await evaluate(context, "[plugin.peer === require('greet'), plugin.old, plugin.sees, plugin.optional].join()"),
  ).toBe("'true,1.0.0,undefined,object,MODULE_NOT_FOUND'");
  await context.install(["greet@2"]);
  expect(await evaluate(context, "require('greet').version")).toBe("'2.0.0'");
  expect((await context.info()).pins.map(({ name, version }) => `${name}@${version}`).sort()).toEqual([
    "greet@2.0.0",
    "plugin@1.0.0",
  ]);
  await expect(context.install([`greet==1.0.0 --hash=sha256:${"0".repeat(64)}`])).rejects.toThrow(/not the one/);
});

test("what cannot be had is refused with its cause", async () => {
  const { create } = await open();
  const context = await create();
  expect(await messageOf(context, "require('greeet')")).toContain("has no package named greeet");
  expect(await messageOf(context, "import 'greet@9'")).toContain('matches "9". The latest is 2.0.0');
  expect(await messageOf(context, "import 'orphan'")).toContain("needed by orphan@1.0.0");
  expect(await messageOf(context, "import 'from-git'")).toContain("git repositories are not fetched");
  expect(await messageOf(context, "require('du' + 'al')")).toContain("cannot wait for a download");
  expect(await messageOf(context, "require('native')")).toContain("native@1.0.0 needs a native addon");
  expect(await context.files.list()).toEqual([]);
  await expect(create({ packages: ["../greet"] })).rejects.toMatchObject({ code: "PACKAGE_UNAVAILABLE" });
  const damaged = await (await open(testRegistry("corrupt"))).create();
  expect(await messageOf(damaged, "import 'greet'")).toContain("does not match the integrity hash");
  expect((await damaged.info()).pins).toBeUndefined();
});

test("indexes.allow narrows the guest and not the page", async () => {
  const registry = testRegistry();
  const context = await (await open(registry, { allow: ["@acme/shout"] })).create({ packages: ["dual"] });
  await evaluate(context, "import '@acme/shout'; import 'dual'");
  expect(await messageOf(context, "import 'plugin'")).toContain("indexes.allow");
  expect((await registry.requests()).map(({ path }) => path)).not.toContain("plugin");
});

test("pins, imports and prefetched packages outlive a reload with the registry gone", async () => {
  const registry = testRegistry("first");
  const first = await open(registry);
  const made = await first.create();
  await evaluate(made, "import { hello } from 'greet'; const all = require('greet'), later = () => require('dual')");
  await first.sandbox.prefetch(["npm:@acme/shout"]);
  await first.sandbox.close();
  await registry.publish();
  await registry.setDown(true);

  const second = await open(registry, { name: first.sandbox.testName });
  const context = await second.sandbox.getContext(made.id);
  const result = await context.run("[hello('again'), all === require('greet'), later()].join()");
  expect(result.result).toBe("'hello again,true,script in browser'");
  expect(result.recovery).toMatchObject({ lostNames: [], message: expect.stringContaining("greet@1.0.0 was loaded") });
  expect(await evaluate(await second.create(), "require('@acme/shout').uses")).toBe("'1.0.0'");
  expect(await messageOf(context, "import 'plugin'")).toContain("down or unreachable");
  await registry.setDown(false);
  await context.restart();
  expect(await evaluate(context, "require('greet').version")).toBe("'1.0.0'");
});
