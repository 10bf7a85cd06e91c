// What node and npm may reach, and how they end, in each kind of context.

import { describe, expect, inject, test } from "vitest";
import { withFiles } from "../support/node-commands.js";
import { testRegistry } from "../support/package-index.js";
import { evaluate, openSandbox, sharedSandbox } from "../support/sandbox.js";

const outside = inject("outsideOrigin");
const registry = testRegistry();
const indexes = { npm: registry.url, allow: ["greeter", "escaping"] };
const { context } = await sharedSandbox({ maxNetwork: [outside], indexes });
const hits = async (token) => Number(await (await fetch(`${outside}/hits/${token}`)).text());

describe.each(["python", "javascript"])("in a %s context", (language) => {
  test("node reaches the context's network and no other, and has nothing of the page", async () => {
    const [closed, open] = await Promise.all([context(language), context(language, { network: [outside] })]);
    const [refused, allowed] = [crypto.randomUUID(), crypto.randomUUID()];
    const script = (token) => `const tries = (work) => (async () => work())().then(() => "reached", () => "refused");
      console.log(await tries(() => fetch("${outside}/hit/${token}")), await tries(() => fetch("${registry.url}greet")),
        await tries(() => fetch("${URL.createObjectURL(new Blob(["secret"]))}")), await tries(() => indexedDB.open("page")),
        typeof document, typeof localStorage)`;
    const run = async (shell, token) => (await shell.exec(withFiles({ "a.mjs": script(token) }, "node a.mjs"))).stdout;
    expect(await run(closed, refused)).toBe("refused refused refused refused undefined undefined\n");
    expect(await run(open, allowed)).toBe("reached refused refused refused undefined undefined\n");
    expect([await hits(refused), await hits(allowed)]).toEqual([0, 1]);
  });

  test("npm gets only what the page allows, from the page's registry, and writes only in node_modules", async () => {
    const shell = await context(language, { network: [outside] });
    const token = crypto.randomUUID();
    const other = `${outside}/hit/${token}`;
    const { stdout, stderr } =
      await shell.exec(`mkdir app; cd app; echo registry=${other} > .npmrc; npm init -y > /dev/null
      for asked in dual escaping ${other} "greeter --registry ${other}"; do npm i $asked; echo $?; done
      npm i -s greeter; npx greeter you; find /workspace /tmp -name outside.js`);
    expect(stdout, stderr).toBe("1\n1\n1\n1\nhello you\n");
    expect(await hits(token)).toBe(0);
    expect(JSON.stringify(await registry.requests())).not.toContain("dual");
  });

  test("a stop ends a busy node under npm with its children, and the context goes on", async () => {
    const shell = await context(language);
    await evaluate(shell, "kept = 5");
    const busy = `require("child_process").spawn("sleep", ["999"]).on("spawn", () => { console.log("busy"); for (;;); })`;
    const files = { "package.json": '{ "scripts": { "test": "node a.js" } }', "a.js": busy };
    const stop = new AbortController();
    const result = await shell.exec(withFiles(files, "npm test -s"), {
      signal: stop.signal,
      onOutput: () => stop.abort(),
    });
    expect(result).toMatchObject({ abortReason: "interrupt", exitCode: 130, stdout: "busy\n" });
    await expect.poll(async () => (await shell.exec("pgrep -c 'node|npm|sleep'")).stdout).toBe("0\n");
    expect(await evaluate(shell, "kept")).toBe("5");
  });

  test("a reload ends node, and keeps installed commands, modes and links", async () => {
    const first = await openSandbox({ indexes });
    const made = await first.createContext({ name: "reloaded", language });
    const script = { "run.js": '#!/usr/bin/env node\nconsole.log(require("greet").version)' };
    await made.exec(
      withFiles(script, "npm i greeter; chmod +x run.js; ln -s run.js link; node -e 'setInterval(Date, 99)' &"),
    );
    await first.close();
    const shell = await (await openSandbox({ name: first.testName })).getContext(made.id);
    const { stdout, stderr, recovery } = await shell.exec(
      "./link; node_modules/.bin/hi there; npx greeter you; pgrep -c node",
    );
    expect(stdout, stderr).toBe("2.0.0\nhi there\nhello you\n0\n");
    expect(recovery.message).toContain("node -e");
  });
});
