// Runs our npm and the real one on the same commands, against one loopback registry.

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { loopbackRegistry } from "../../scripts/loopback-registry.js";
import { serveStatic } from "../../scripts/static-server.js";
import { AssetCache } from "../../src/packages/asset-cache.js";
import { NpmInstaller } from "../../src/packages/npm/installer.js";
import { withFiles } from "../support/node-commands.js";
import { testTarballs } from "../support/npm-packages.js";
import { runHere } from "./machine.js";

const server = await serveStatic({}, await loopbackRegistry(await testTarballs()));
afterAll(() => server.close());

function newProject() {
  const home = realpathSync(mkdtempSync(`${tmpdir()}/sandtab-npm-`));
  onTestFinished(() => rmSync(home, { recursive: true }));
  mkdirSync(`${home}/app`);
  return { home, cwd: `${home}/app` };
}

async function ours(script, { registry = `${server.origin}/npm/`, allow, cwd = newProject().cwd } = {}) {
  const assets = new AssetCache(undefined, new AbortController().signal);
  const installer = new NpmInstaller(assets, { indexes: { npm: registry, allow } });
  const asker = { owner: {}, progress() {} };
  const fetchRelease = (spec, via) => installer.release({ spec, via }, asker);
  // The first script also waits for the programs to be compiled.
  const { stdout, stderr } = await runHere(["bash", "-c", script], { cwd, env: {}, fetchRelease, timeoutMs: 100_000 });
  return { stdout: stdout.replaceAll(cwd, "/app"), stderr };
}

function real(script, { home, cwd } = newProject()) {
  const settings = {
    registry: `${server.origin}/npm/`,
    audit: false,
    fund: false,
    update_notifier: false,
    unicode: true,
  };
  const config = Object.entries({ ...settings, omit_lockfile_registry_resolved: true }).map(([name, value]) => [
    `npm_config_${name}`,
    `${value}`,
  ]);
  const env = {
    PATH: process.env.PATH.replace(/[^:]*node_modules\/\.bin:/g, ""),
    HOME: home,
    ...Object.fromEntries(config),
  };
  return new Promise((resolve) => {
    execFile("bash", ["-c", script], { cwd, env }, (_, stdout) => resolve(stdout.replaceAll(cwd, "/app")));
  });
}

const STATE =
  "cat package.json package-lock.json; find . -name package.json -path '*/node_modules/*' | sort | xargs -r grep -o 'version...[0-9.]*'";
const project = (manifest, command, more = {}) =>
  withFiles({ "package.json": JSON.stringify(manifest, null, 2), ...more }, command);

test.for(
  Object.entries({
    "adding, nesting and removing": `npm i -s @acme/shout greet; npm i -sD greeter; ${STATE}; npm ls --all; npm rm -s greet; npm ls; ls node_modules/.bin`,
    "what is saved for each kind of range": `npm i -s greet@1 a@npm:greet@~1.0.0 b@npm:greet@next; npm i -sE dual@1; ${STATE}`,
    "a lock that holds a version, and ci": project(
      { name: "app", version: "1.0.0", devDependencies: { dual: "1" } },
      `npm i -s greet@1.0.0; rm -r node_modules; npm i -s; npm ls; npm ci -s --omit=dev; ls node_modules; npm update -s; ${STATE}
      npm pkg set dependencies.greet=2; npm ci -s 2>&1 >/dev/null | head -0; npm ci -s 2>/dev/null; echo $?; npm ls greet > /dev/null; echo $?`,
    ),
    "peers and aliases": project({ dependencies: { plugin: "*" } }, `npm i -s; ${STATE}; npm ls greet`),
    scripts: project(
      {
        name: "app",
        version: "1.0.0",
        scripts: { pretest: "echo $npm_lifecycle_event $npm_package_name", test: "hi", posttest: "exit 3" },
      },
      `npm i -s greeter; mkdir d; cd d; npm test -- 'a b' '$c'; echo $?; npm run -s none; echo $?; npm run --if-present none; npx hi there`,
    ),
    "workspaces and folders": project(
      { name: "app", workspaces: ["packages/*"], dependencies: { greet: "2", lib: "file:lib" } },
      `npm i -s; npm i -s dual -w a; ${STATE}; readlink node_modules/a node_modules/lib; npm run -s where --workspaces`,
      {
        "packages/a/package.json":
          '{ "name": "a", "version": "1.0.0", "scripts": { "where": "pwd" }, "dependencies": { "greet": "1" } }',
        "lib/package.json": '{ "version": "0.1.0" }',
      },
    ),
    "init, pkg and view": `npm init -y > /dev/null; npm pkg set type=module 'scripts[a.b]=x=y'; npm pkg delete main; npm pkg get name version scripts type main; npm view greet version`,
  }),
)("npm does as the real one for %s", async ([, script]) => {
  const [{ stdout, stderr }, expected] = await Promise.all([ours(script), real(script)]);
  expect(stdout, stderr).toBe(expected);
});

test("the real npm and Node take what ours installed", async () => {
  const place = newProject();
  await ours("npm i @acme/shout greeter", place);
  expect(await real("node_modules/.bin/greeter you; npm ci -s && npm ls --all > /dev/null; echo $?", place)).toBe(
    "hello you\n0\n",
  );
});

test.for([
  ["npm i orphan", "has no package named nowhere. It is needed by orphan@1.0.0"],
  ["npm i from-git", "git repositories are not fetched"],
  ["npm i greet escaping", "outside.js"],
  ["npm i -g greet", "--global is not available"],
  ["npm pkg set 'dependencies[../up]=npm:greet@1'; npm i", "is no package's name"],
  ["npm i -s --package-lock-only greet; sed -i s/sha512-./sha512-_/ package-lock.json; npm ci", "EINTEGRITY"],
])("%s is refused, and installs nothing", async ([command, message]) => {
  const { stdout, stderr } = await ours(`echo {} > package.json; ${command}; echo $?; ls -d node_modules`);
  expect([stdout, stderr]).toEqual(["1\n", expect.stringContaining(message)]);
});

test("install scripts are named and not run", async () => {
  const { stdout, stderr } = await ours("npm i native > /dev/null; find . -name installed");
  expect([stdout, stderr]).toEqual(["", expect.stringContaining("may not work: native")]);
});

test("with indexes.allow, the registry hears only of what is allowed and what that needs, whatever the lock says", async () => {
  const registry = `${server.origin}/npm-allowing/`;
  const forge = `jq '.packages["node_modules/greet"].dependencies.secret = "1"' package-lock.json > new; mv new package-lock.json`;
  const script = `npm i -s @acme/shout; echo $?; npm i -s dual; echo $?; ${forge}; npm i -s; echo $?`;
  const { stdout, stderr } = await ours(script, { registry, allow: ["@acme/shout"] });
  expect([stdout, stderr]).toEqual([
    "0\n1\n1\n",
    expect.stringContaining("secret is not among those that the page allows"),
  ]);
  expect(JSON.stringify(await (await fetch(`${registry}-/log`)).json())).not.toMatch(/dual|secret/);
});
