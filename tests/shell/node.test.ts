import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { NODE_COMMANDS } from "../support/node-commands.js";

// Later releases report tests in another form.
const isNode20 = process.version.startsWith("v20.");

test.runIf(isNode20).for(Object.entries(NODE_COMMANDS))(
  "the real Node gives the answer for %s",
  ([, [command, expected]]) => {
    const cwd = realpathSync(mkdtempSync(`${tmpdir()}/sandtab-node-`));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const { stdout } = spawnSync("bash", ["-c", command], { cwd, env: { PATH: process.env.PATH }, encoding: "utf8" });
    expect(stdout).toBe(expected);
  },
);
