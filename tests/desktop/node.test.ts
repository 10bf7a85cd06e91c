import { expect, test } from "vitest";
import { NODE_COMMANDS, withFiles } from "../support/node-commands.js";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox();

test.for(Object.entries(NODE_COMMANDS))("node gives Node's answer for %s", async ([, [command, expected]]) => {
  const { stdout, stderr } = await (await context("javascript")).exec(command, { timeoutMs: 20_000 });
  expect.soft(stdout, stderr).toBe(expected);
});

test("node runs TypeScript", async () => {
  const files = {
    "a.ts":
      'import { Kind, type Point } from "./b"; const p: Point = { x: Kind.Far }; console.log(p, (await import("./c.cts")).default);',
    "b.ts": "export enum Kind { Near, Far }\nexport interface Point { x: number }",
    "c.cts": "const n: number = 2; module.exports = n;",
    "a.test.ts": 'import test from "node:test"; import { Kind } from "./b.js"; test(Kind[0] as string, () => {});',
  };
  const { stdout, stderr } = await (await context("javascript")).exec(
    withFiles(files, "node a.ts; node --test | grep ^ok"),
  );
  expect(stdout, stderr).toBe("{ x: 1 } 2\nok 1 - Near\n");
});

test("node refuses to measure coverage, so that no tool reports a wrong figure", async () => {
  const { exitCode, stdout, stderr } = await (await context("javascript")).exec("NODE_V8_COVERAGE=out node -p 1");
  expect([exitCode, stdout, stderr]).toEqual([1, "", expect.stringContaining("without c8")]);
});

test("a Python context has node too, with its /tmp, and each language starts the other", async () => {
  const python = await context("python");
  const [command, expected] = NODE_COMMANDS["files, links and modes"];
  expect(await python.exec(command)).toMatchObject({ stdout: expected, stderr: "" });
  const code = `import subprocess
open("/tmp/n", "w").write("6")
script = """fs.writeFileSync("m", child_process.execSync(\`python -c 'print(\${fs.readFileSync("n")} * 7)'\`))"""
subprocess.run(["node", "-e", script], cwd="/tmp", check=True)
int(open("/tmp/m").read())`;
  expect(await evaluate(python, code)).toBe("42");
});
