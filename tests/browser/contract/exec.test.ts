import { describe, expect, test } from "vitest";
import { evaluate, openSandbox, sharedSandbox } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();

describe.for(["python", "javascript"])("in a %s context", (language) => {
  test("a command works on the context's files, and one that fails is a result", async () => {
    const shell = await context(language);
    await shell.files.write("in/a.txt", "pear\nfig\n");
    const heard = [];
    const options = { stdin: Uint8Array.of(0xe9, 10), onOutput: (output) => heard.push(output) };
    const result = await shell.exec("sort in/a.txt | tee sorted; cat > raw; echo bad >&2; exit 3", options);
    expect(result).toMatchObject({ exitCode: 3, stdout: "fig\npear\n", stderr: "bad\n", truncated: false });
    expect(result).not.toHaveProperty("abortReason");
    expect(result.files.map(({ path }) => path).sort()).toEqual(["raw", "sorted"]);
    expect(heard).toEqual([
      { name: "stdout", text: "fig\npear\n" },
      { name: "stderr", text: "bad\n" },
    ]);
    expect([...(await shell.files.read("raw"))]).toEqual([0xe9, 10]);
    expect((await shell.exec("rg -l fig in; rg -l pear | sort")).stdout).toBe("in/a.txt\nin/a.txt\nsorted\n");
    expect(await shell.exec("perl -v")).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("use python") });
  });

  test("output that ends in the middle of a character shows that it does", async () => {
    const shell = await context(language);
    expect((await shell.exec("printf 'caf\\351'")).stdout).toBe("caf\ufffd");
  });

  test("the folder and exported variables last until a restart, and calls keep their order with runs", async () => {
    const shell = await context(language);
    const read = language === "python" ? "int(open('d/n').read())" : "+require('fs').readFileSync('d/n')";
    const [, seen] = await Promise.all([
      shell.exec("mkdir d; cd d; export A=é; B=2; echo 7 > n"),
      evaluate(shell, read),
    ]);
    expect(seen).toBe("7");
    expect((await shell.exec("echo $PWD $A $B")).stdout).toBe("/workspace/d é\n");
    await shell.files.remove("d");
    expect(await shell.exec("touch x")).toMatchObject({
      exitCode: 1,
      files: [],
      stderr: expect.stringContaining("gone"),
    });
    await shell.exec("cd /tmp");
    await shell.restart();
    expect((await shell.exec("echo $PWD $A")).stdout).toBe("/workspace\n");
  });

  test("onInput is asked for a line only when the command reads one, and null ends the input", async () => {
    const shell = await context(language);
    const lines = ["é", "2", "3", null];
    const onInput = () => lines.shift();
    expect((await shell.exec("echo none", { onInput })).stdout).toBe("none\n");
    expect((await shell.exec('read a; echo "$a!"; wc -l', { onInput })).stdout).toBe("é!\n2\n");
    const stop = new AbortController();
    const never = () => new Promise(() => stop.abort());
    expect(await shell.exec("cat", { onInput: never, signal: stop.signal })).toMatchObject({ exitCode: 130 });
  });

  test("a job outlives its call and later timeouts, which end only what they started", async () => {
    const shell = await context(language);
    const { stdout: pid } = await shell.exec("(until [ -e go ]; do sleep 0.02; done; echo done > log) & echo $!");
    const late = await shell.exec("(sleep 99 &); echo begun; while :; do :; done", { timeoutMs: 1000 });
    expect(late).toMatchObject({ abortReason: "timeout", exitCode: 124, stdout: "begun\n" });
    const loop = language === "python" ? "while True: pass" : "for (;;);";
    expect((await shell.run(loop, { timeoutMs: 200 })).abortReason).toBe("timeout");
    const { stdout } = await shell.exec("jobs -p; ps -e -o args | grep -c 'sleep 9[9]'; touch go; wait; cat log");
    expect(stdout).toBe(`${pid}0\ndone\n`);
  });

  test("what an older job prints is in a later call's result only if that call waits for it", async () => {
    const shell = await context(language);
    await shell.exec(
      "(until [ -e go ]; do sleep 0.02; done; echo job; touch said; while :; do echo more; sleep 0.02; done) &",
    );
    const other = await shell.exec("touch go; until [ -e said ]; do sleep 0.02; done; sleep 0.1; echo own");
    expect(other.stdout).toBe("own\n");
    const stop = new AbortController();
    const waiting = await shell.exec("wait", { signal: stop.signal, onOutput: () => stop.abort() });
    expect(waiting.stdout).toMatch(/^more\n/);
  });

  test("a command that never looks up can be interrupted, and the variables stay", async () => {
    const shell = await context(language);
    await evaluate(shell, "kept = 5");
    const stop = new AbortController();
    const options = { signal: stop.signal, onOutput: () => setTimeout(() => stop.abort(), 300) };
    const result = await shell.exec("jq -n 1; jq -n 'last(range(infinite))'", options);
    expect(result).toMatchObject({ abortReason: "interrupt", exitCode: 130 });
    expect([await evaluate(shell, "kept"), (await shell.exec("yes | head -n 1")).stdout]).toEqual(["5", "y\n"]);
  });

  test("Python is a stage like any other, and takes no input that it does not read", async () => {
    const shell = await context(language);
    const script = `printf 'a\\nb\\n' > /tmp/names
      while read name; do python -c "open('seen', 'a').write('$name')"; done < /tmp/names; cat seen; echo
      python -c 'while True: print(open("/tmp/names").read().upper(), end="")' | head -n 3 | python -c 'print(*open(0))' > out
      cat out`;
    expect(await shell.exec(script)).toMatchObject({ exitCode: 0, stdout: "ab\nA\n B\n A\n\n", stderr: "" });
  });

  test("a reload keeps the folder and variables, and says which jobs it ended", async () => {
    const first = await openSandbox();
    const { id } = await first.createContext({ name: "jobs", language });
    await (await first.getContext(id)).exec("mkdir d; cd d; export A=1; sleep 999 &");
    await first.close();
    const shell = await (await openSandbox({ name: first.testName })).getContext(id);
    const result = await shell.exec("echo $PWD $A; jobs; wait");
    expect(result).toMatchObject({ stdout: "/workspace/d 1\n", recovery: { lostRuns: 0 } });
    expect(result.recovery.message).toContain("sleep 999");
    expect(await shell.exec("true")).not.toHaveProperty("recovery");
  });
});

test("pip installs for the Python of a JavaScript context's shell", async () => {
  const shell = await context("javascript");
  const result = await shell.exec("pip install -q tiny shouter && python -c 'import tiny; print(tiny.ANSWER)' | shout");
  expect(result).toMatchObject({ exitCode: 3, stdout: "42 ['shout']\n" });
});

test("a JavaScript context keeps links and modes, as long as its variables", async () => {
  const shell = await context("javascript");
  await shell.exec(
    `cd /mnt/data; mkdir d; echo 'echo ran' > d/a; chmod 555 d/a; python -c "import os; os.symlink('d/a', 'link')"`,
  );
  await using copy = await shell.fork();
  const { stdout } = await copy.exec("./link; readlink link; echo more >> link || rm link; ls -A . d");
  expect(stdout).toBe("ran\nd/a\n.:\nd\n\nd:\na\n");
});

test("a second sandbox object runs commands in a context that the first owns", async () => {
  const shell = await context("javascript");
  await shell.exec("export A=first");
  const other = await openSandbox({ name: sandbox.testName }, () => {});
  const { stdout } = await (await other.getContext(shell.id)).exec("cat; echo $A", { stdin: "in " });
  await other.close();
  expect(stdout).toBe("in first\n");
});

test("bad arguments are refused by name", async () => {
  const shell = await context("javascript");
  await expect(shell.exec(["ls"])).rejects.toThrow("command: expected a string");
  await expect(shell.exec("ls", { stdin: ["a"] })).rejects.toThrow("stdin");
  await expect(shell.exec("ls", { cwd: "d" })).rejects.toThrow("cwd");
});
