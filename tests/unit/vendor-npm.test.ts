import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { loopbackRegistry } from "../../scripts/loopback-registry.js";
import { serveStatic } from "../../scripts/static-server.js";
import { chooseIndex } from "../../src/cli/index-setting.js";
import { sortByLanguage } from "../../src/cli/notebook-needs.js";
import { vendorNpm } from "../../src/cli/vendor-npm.js";
import { createCell, createNotebook, serializeNotebook } from "../../src/notebook/index.js";
import { AssetCache } from "../../src/packages/asset-cache.js";
import { Registry } from "../../src/packages/npm/registry.js";
import { parseSpec } from "../../src/packages/npm/spec.js";
import { Tree } from "../../src/packages/npm/tree.js";
import { testTarballs } from "../support/npm-packages.js";

const root = mkdtempSync(join(tmpdir(), "sandtab-npm-"));
const server = await serveStatic({ "/folders/": root }, await loopbackRegistry(await testTarballs()));
afterAll(async () => {
  await server.close();
  rmSync(root, { recursive: true });
});

async function vendor(name, specs, registry = "npm") {
  const registryUrl = registry && `${server.origin}/${registry}/`;
  const { copied } = await vendorNpm({ folder: join(root, name), specs, registryUrl });
  return copied.map((it) => `${it.name}@${it.version}`);
}

test("a folder gets packages with their dependencies, keeps them, and serves a page with no registry", async () => {
  expect(await vendor("a", ["npm:@acme/shout"])).toEqual(["@acme/shout@1.0.0", "greet@1.2.0"]);
  expect(await vendor("a", ["greet@2"])).toEqual(["greet@2.0.0"]);
  expect(await vendor("a", ["npm:@acme/shout"], "")).toEqual([]);
  writeFileSync(join(root, "a/npm/greet-1.2.0.tgz"), "damaged");
  expect(await vendor("a", ["npm:@acme/shout"])).toEqual(["greet@1.2.0"]);

  const assets = new AssetCache(undefined, new AbortController().signal);
  const tree = new Tree(new Registry(assets, undefined, `${server.origin}/folders/a/`));
  await tree.add(["greet", "@acme/shout"].map(parseSpec), false, () => {});
  expect([...tree.packages.keys()]).toEqual(["greet@2.0.0", "@acme/shout@1.0.0", "greet@1.2.0"]);
});

test("a failure leaves the folder as it was", async () => {
  await vendor("b", ["npm:dual"]);
  const list = readFileSync(join(root, "b/npm-packages.json"), "utf8");
  await expect(vendor("b", ["greet@1", "npm:orphan"])).rejects.toThrow("no package named nowhere");
  await expect(vendor("b", ["greet@1"], "npm-corrupt")).rejects.toThrow("integrity");
  expect(readFileSync(join(root, "b/npm-packages.json"), "utf8")).toBe(list);
  expect(existsSync(join(root, "b/npm/greet-1.2.0.tgz"))).toBe(false);
});

test("arguments and a notebook's imports are told apart from Python's", async () => {
  const code = `import fs from "node:fs"; import { a } from "./a.js"; import { z } from "npm:zod@4/mini";
    import type { T } from "only-types";
    const path = require("path"), x = require('@acme/shout/loud'); await import("dual"); import "sandtab"`;
  const path = join(root, "lesson.ipynb");
  writeFileSync(path, serializeNotebook({ ...createNotebook("typescript"), cells: [createCell("code", code)] }));
  const python = ["numpy", "a>=1", "a@https://127.0.0.1/a.whl", "a@a.whl"];
  expect(await sortByLanguage([...python, "yaml@^2", path])).toEqual({
    specs: ["yaml@^2", "zod@4", "@acme/shout", "dual"],
    wanted: python,
  });
});

test("the default registry is the one that npm uses, unless it has credentials", () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("npm_config_registry", "http://127.0.0.1:1/mirror");
  expect(chooseIndex(undefined, vi.fn(), "npm")).toBe("http://127.0.0.1:1/mirror/");
  vi.stubEnv("npm_config_registry", "http://ada:secret@127.0.0.1:1/");
  expect(() => chooseIndex(undefined, vi.fn(), "npm")).toThrow(/^npm's registry has credentials.*SANDTAB_NPM/);
});
