import { expect, inject, test } from "vitest";
import { openSandbox, sharedSandbox } from "../support/sandbox.js";

const outside = inject("outsideOrigin");
const { context } = await sharedSandbox({ maxNetwork: [outside] });

async function output(shell, command) {
  const { exitCode, stdout, stderr } = await shell.exec(`set -e; ${command}`);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

test.for(["python", "javascript"])("a clone in a %s context is whole after a reload", async (language) => {
  const options = { name: `git-${crypto.randomUUID()}`, maxNetwork: [outside] };
  const first = await openSandbox(options);
  const before = await first.createContext({ name: "git", language, network: [outside] });
  const work = `git clone -q --single-branch ${outside}/git/sample; cd sample; git switch -qc x; sed -i 1s/.*/x/ data; git commit -qam x
    git switch -q main; sed -i 1s/.*/main/ data; git commit -qam main; echo kept > u; git stash -qu; git merge x || git status -s`;
  expect(await output(before, work)).toMatch(/CONFLICT \(content\).*\nUU data\n$/s);
  await first.close();

  const after = await (await openSandbox(options)).createContext({ name: "again", language });
  const rest = `cd sample; git status -s; head -5 data; git merge --abort; git stash pop > /dev/null; git status -s; ./run; git log --format=%s`;
  expect(await output(after, rest)).toBe("UU data\n<<<<<<< HEAD\nmain\n=======\nx\n>>>>>>> x\n?? u\nran\nmain\n2\n1\n");
});

test("git reaches no server without a grant, and a hostile tree writes nowhere", async () => {
  const [closed, open] = await Promise.all([context("javascript"), context("javascript", { network: [outside] })]);
  const token = crypto.randomUUID();
  expect(await closed.exec(`git clone ${outside}/hit/${token}`)).toMatchObject({
    exitCode: 128,
    stderr: expect.stringContaining("`network`"),
    files: [],
  });
  expect(await (await fetch(`${outside}/hits/${token}`)).text()).toBe("0");
  for (const branch of ["up", "inside"]) {
    const { exitCode, stderr } = await open.exec(`git clone -b ${branch} ${outside}/git/sample`);
    expect([exitCode, stderr, await output(open, "ls -A")]).toEqual([128, expect.stringContaining("invalid path"), ""]);
  }
});

test("a stop in the middle of a switch leaves no lock and loses nothing, and the same command finishes it", async () => {
  const shell = await context("javascript");
  await output(
    shell,
    `git init -q; seq 600 | split -d -a 3 -l 1 - f; echo a > mine; git add -A; git commit -qm one
    git switch -qc x; seq 1001 1600 | split -d -a 3 -l 1 - f; git commit -qam two; git switch -q master; echo edit >> mine`,
  );
  // The signal is the one that a stop sends, but it comes at a known point.
  const stop =
    "git switch -q x & until read line < f000; [ $line = 1001 ]; do :; done; kill -KILL $!; echo stopped; sleep 99";
  const stopping = new AbortController();
  const stopped = await shell.exec(stop, { signal: stopping.signal, onOutput: () => stopping.abort() });
  expect(stopped.abortReason).toBe("interrupt");
  expect(await output(shell, "git branch --show-current; cat f000 f599")).toBe("master\n1001\n600\n");
  expect(await output(shell, "git switch -q x; git status -s; cat f599 mine")).toBe(" M mine\n1600\na\nedit\n");
});

test("commits from two contexts at once are all kept", async () => {
  const first = await context("javascript");
  const second = await context("python", { workspace: first.workspace });
  await output(first, "git init -q; git commit -q --allow-empty -m start");
  await output(second, "git log");
  for (const round of [1, 2]) {
    const work = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;
    const results = await Promise.all([first.exec(work(`a${round}`)), second.exec(work(`b${round}`))]);
    for (const { stderr, conflicts } of results) expect([stderr, conflicts ?? []]).toEqual(["", []]);
  }
  for (const shell of [first, second])
    expect(await output(shell, "git log --format=%s | sort; git ls-files; git status -s")).toBe(
      "a1\na2\nb1\nb2\nstart\na1\na2\nb1\nb2\n",
    );
});

test("a same-size edit by the page or by Python is seen at once", async () => {
  const python = await context();
  await output(python, "git init -q; echo 1 | tee a > b; git add -A; git commit -qm one; git status");
  await python.files.write("a", "2\n");
  const code = `import os, subprocess
before = os.stat("b"); open("b", "w").close(); print(2, file=open("b", "w"), flush=True)
os.utime("b", ns=(before.st_atime_ns, before.st_mtime_ns))
print(subprocess.check_output(["git", "status", "-s"], text=True), end="")`;
  expect(await python.run(code)).toMatchObject({ stdout: " M a\n M b\n", stderr: "" });
});
