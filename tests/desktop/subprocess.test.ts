import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox();

const PRELUDE = `import asyncio, os, pathlib, subprocess as sp, sys, time
def py(code): return [sys.executable, "-c", code]`;

async function check(cases) {
  const python = await context();
  await evaluate(python, PRELUDE);
  for (const [code, expected] of cases) {
    const { result, stderr } = await python.run(code, { timeoutMs: 20_000 });
    expect.soft(result, `${code}\n${stderr}`).toBe(expected);
  }
  return python;
}

test("pipes, exit codes and timeouts", async () => {
  await check([
    [
      `r = sp.run(py("import sys; print(input()); sys.exit('no config')"), input=b"hi", capture_output=True)
r.returncode, r.stdout, r.stderr`,
      String.raw`(1, b'hi\n', b'no config\n')`,
    ],
    [
      `data = os.urandom(5_000_000)
sp.run(py("import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"), input=data, stdout=sp.PIPE).stdout == data`,
      "True",
    ],
    [
      `with sp.Popen(py("for line in open(0): print(int(line) * 2)"), stdin=sp.PIPE, stdout=sp.PIPE, text=True, bufsize=1) as p:
    answers = [p.stdin.write(f"{n}\\n") and int(p.stdout.readline()) for n in (1, 2)]
answers, p.returncode`,
      "([2, 4], 0)",
    ],
    [
      `first = sp.Popen(["seq", "3"], stdout=sp.PIPE)
sp.check_output(["tac"], stdin=first.stdout), first.wait()`,
      String.raw`(b'3\n2\n1\n', 0)`,
    ],
    [
      `try: sp.run(py("while True: pass"), timeout=0.5)
except sp.TimeoutExpired as error: said = error.timeout
said`,
      "0.5",
    ],
    [
      `try: sp.run(["hg", "status"])
except FileNotFoundError as error: said = error.filename
said`,
      "'hg'",
    ],
    [
      `p = await asyncio.create_subprocess_shell("rev; exit 2", stdin=sp.PIPE, stdout=sp.PIPE)
await p.communicate(b"abc\\n"), p.returncode`,
      String.raw`((b'cba\n', None), 2)`,
    ],
  ]);
});

test("files, scripts, modules and pip", async () => {
  const python = await check([
    [
      `os.mkdir("d")
pathlib.Path("d/helper.py").write_text("N = 7")
pathlib.Path("d/main.py").write_text("import helper, os, sys\\nf = open('made', 'w'); f.write(f'{helper.N} {sys.argv} {os.environ['K']}')")
sp.run([sys.executable, "main.py", "-x"], cwd="d", env={"K": "v"}, check=True)
open("d/made").read()`,
      `"7 ['main.py', '-x'] v"`,
    ],
    [
      `with open("log", "w") as log:
    sp.run(["echo", "one"], stdout=log)
    sp.run(py("import subprocess; subprocess.run(['echo', 'two']); 1 / 0"), stdout=log, stderr=sp.STDOUT)
lines = open("log").read().splitlines()
lines[:2], lines[-1]`,
      "(['one', 'two'], 'ZeroDivisionError: division by zero')",
    ],
    [
      `p = sp.Popen(py("open('flag', 'w').close()"))
while not os.path.exists("flag"): time.sleep(0.01)
while p.poll() is None: pass
p.returncode`,
      "0",
    ],
    [`sp.check_output([sys.executable, "-m", "json.tool", "--compact"], input=b"[1, 2]")`, String.raw`b'[1,2]\n'`],
    [
      `sp.check_call([sys.executable, "-m", "pip", "install", "-q", "tiny"])
sp.getoutput("pip freeze | head -1; python -c 'import tiny, othermod; print(tiny.ANSWER)'")`,
      String.raw`'tiny==1.0\n42'`,
    ],
    [
      `pathlib.Path("d/wanted.txt").write_text("shouter")
pip, folders = sp.Popen(["pip", "install", "-q", "-r", "wanted.txt"], cwd="d"), {os.getcwd()}
while pip.poll() is None: folders.add(os.getcwd()); time.sleep(0.001)
pip.returncode, folders`,
      "(0, {'/workspace'})",
    ],
    [
      `sp.check_output(py("import time; print(time.ctime(0))"), env={"TZ": "Asia/Tokyo"})`,
      String.raw`b'Thu Jan  1 09:00:00 1970\n'`,
    ],
  ]);
  expect(await python.files.readText("d/made")).toBe("7 ['main.py', '-x'] v");
});

test("a package's commands can be run from the moment that it is installed, until it is removed", async () => {
  await check([
    [
      `sp.getoutput("pip install -q shouter && echo a | shout 'b c'; echo $? $(which shout hush)")`,
      String.raw`"A ['shout', 'b c']\n3 /usr/bin/shout"`,
    ],
    [
      `import shutil\nsp.run([shutil.which("shout")], input="d", text=True, capture_output=True).stdout, shutil.which("hush")`,
      String.raw`("D ['shout']\n", None)`,
    ],
    [`sp.getstatusoutput("pip uninstall -qy shouter; shout")[0], shutil.which("shout")`, "(127, None)"],
  ]);
});

test("children are capped in number and memory", async () => {
  const python = await context("python", { memoryLimitMb: 128 });
  await evaluate(python, PRELUDE);
  expect((await python.run(`sp.run(py("bytes(200 * 2**20)"))`)).stderr).toContain("MemoryError");
  const many = `waiting = []
try:
    while True: waiting.append(sp.Popen(["cat"], stdin=sp.PIPE))
finally:
    print(len(waiting))
    for p in waiting: p.kill()`;
  expect(await python.run(many)).toMatchObject({
    stdout: "16\n",
    error: { message: expect.stringContaining("at most 16") },
  });
});
