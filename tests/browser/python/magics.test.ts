import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({}, afterAll);
const python = await sandbox.createContext({ name: "magics" });
const files = sandbox.files();

async function printed(code) {
  const { success, stdout, stderr } = await python.run(code);
  expect({ success, stderr }).toEqual({ success: true, stderr: "" });
  return stdout;
}

describe("timing", () => {
  test("%time and %%time keep the value, the names and await", async () => {
    expect(await python.run("%time 6 * 7")).toMatchObject({
      result: "42",
      stdout: expect.stringMatching(/^Wall time: /),
    });
    expect(await evaluate(python, "%time 6 * 7;")).toBeNull();
    expect(await evaluate(python, "%time a = 1\nb = %time a + 1\nb")).toBe("2");
    expect(await evaluate(python, "def f(n):\n    r = %time n * 2\n    return r\nf(4)")).toBe("8");
    const cell = await python.run("%%time\nimport asyncio\nprint('in')\nawait asyncio.sleep(0, 5)");
    expect(cell).toMatchObject({ result: "5", stdout: expect.stringMatching(/^in\nWall time: [\d.]+ \S?s\n$/) });
    expect(await printed("pass")).toBe("");
  });

  test("%timeit and %%timeit run the loops that they report", async () => {
    expect(await printed("calls = []\n%timeit -n 5 -r2 calls.append(1)")).toMatch(
      /^[\d.]+ \S?s ± .* per loop \(mean ± std\. dev\. of 2 runs, 5 loops each\)\n$/,
    );
    expect(await evaluate(python, "len(calls)")).toBe("10");
    await printed("%%timeit -n3 -r2 word = 'x'; calls.clear()\nif word:\n    calls.append(word)");
    expect(await evaluate(python, "calls")).toBe("['x', 'x', 'x']");
    expect(await evaluate(python, "t = %timeit -qo -r1 -sum(range(99))\nt.loops > 1, t.best > 0")).toBe("(True, True)");
    expect((await python.run("%timeit")).error.message).toBe("%timeit: there is no code to time");
  });
});

test.each([
  ["%matplotlib inline\n!ls \\\n  -a\n1 / 0", 4],
  ["\n%%time\nx = 1\n1 / 0", 4],
  ["x = 1\n%time 1 / 0", 2],
  ["%%timeit -n1\nx = 1\n1 / 0", 3],
  ["%%capture\nx = 1\n1 / 0", 3],
  ["x = 1\n\n%time 1 / 0 +", 3],
])("an error in %j is at line %i, and quotes what was typed", async (code, line) => {
  const { traceback } = (await python.run(code)).error;
  expect([...traceback.matchAll(/line (\d+)/g)].at(-1)[1]).toBe(String(line));
  expect(traceback).toContain("1 / 0");
  expect(traceback).not.toContain("sandtab");
});

test("strings and continued lines are left alone", async () => {
  expect(await evaluate(python, "%pwd\nn = 4\n'''\n%time\n!ls\nx?''', (7\n%n\n!= 3)")).toBe(
    String.raw`('\n%time\n!ls\nx?', False)`,
  );
});

test("a cell may be indented throughout, or begin with a stray space", async () => {
  expect(await evaluate(python, "  %%time\n  here = %pwd\n  here")).toBe("'/workspace'");
  expect(await evaluate(python, " %matplotlib inline\n1")).toBe("1");
});

test("%%writefile writes, appends, and what it writes can be imported", async () => {
  expect(await printed("%%writefile lib/shapes.py\nSIDES = 3  # 100% {x}\n!not_run = '''")).toBe(
    "Writing lib/shapes.py\n",
  );
  expect(await files.readText("lib/shapes.py")).toBe("SIDES = 3  # 100% {x}\n!not_run = '''\n");
  expect(await printed("%%file lib/shapes.py\r\nSIDES = 4\r\n")).toBe("Overwriting lib/shapes.py\n");
  expect(await printed("%%writefile -a lib/shapes.py\nSIDES += 1")).toBe("Appending to lib/shapes.py\n");
  expect(await evaluate(python, "from lib.shapes import SIDES\nSIDES")).toBe("5");
});

test("%run runs a script as __main__, with arguments, and keeps its names", async () => {
  await files.write("tools/helper.py", "WORD = 'hi'");
  await files.write(
    "tools/go.py",
    "\ufeffimport sys, helper\r\nseen = 'mine' in globals()\r\nprint(__name__, sys.argv[1:], helper.WORD)\r\nsys.exit(0)",
  );
  expect(await printed("mine = 2\n%run tools/go.py 'a b' --n {mine}\nprint(seen)")).toBe(
    "__main__ ['a b', '--n', '2'] hi\nFalse\n",
  );
  expect(await evaluate(python, "%run -i tools/go\nseen, '__file__' in globals()")).toBe("(True, False)");
  await files.write("bad.py", "early = 1\nraise KeyError(2)");
  expect((await python.run("%run bad.py")).stderr).toContain('bad.py", line 2');
  expect(await evaluate(python, "early")).toBe("1");
  expect((await python.run("%run none.py")).error.name).toBe("FileNotFoundError");
});

test("%run runs a notebook's code cells", async () => {
  const cells = [
    { cell_type: "markdown", source: "# no" },
    { cell_type: "code", source: ["%%capture\n", "print('hidden')\n", "shared = mine + 1"] },
    { cell_type: "code", source: "print(shared)" },
  ];
  await files.write("other.ipynb", JSON.stringify({ cells }));
  expect(await printed("mine = 2\n%run other.ipynb")).toBe("3\n");
});

test("a cell that is only cd, pwd or ls needs no percent sign, unless that is a variable", async () => {
  await using python = await sandbox.createContext({ name: "bare", workspace: "bare" });
  await python.files.write("d/a.txt", "");
  expect(await python.run("cd d")).toMatchObject({ success: true });
  expect(await evaluate(python, "pwd\n")).toBe("'/workspace/d'");
  expect((await python.run("ls")).stdout).toBe("a.txt\n");
  await evaluate(python, "ls = [1]");
  expect(await evaluate(python, "ls")).toBe("[1]");
});

test("an error from JavaScript shows only the cell's frame, under a magic and a folder too", async () => {
  await using python = await sandbox.createContext({ name: "errors", workspace: "errors" });
  const { error } = await python.run("%%time\nimport js\njs.JSON.parse('{')", { folder: "a" });
  expect(error.traceback.match(/File "[^"]*"/g)).toEqual(['File "<cell 1>"']);
});

test("%cd, %pwd and %env", async () => {
  await files.write("my data/a.txt", "");
  expect(await python.run("%cd my data\n%pwd")).toMatchObject({
    stdout: "/workspace/my data\n",
    result: "'/workspace/my data'",
  });
  expect(await printed("%cd /tmp  # scratch\n%cd -\n%cd")).toBe("/tmp\n/workspace/my data\n/workspace\n");
  expect((await python.run("%cd nowhere")).error.name).toBe("FileNotFoundError");
  expect(await evaluate(python, "%env MODE=a b\n%env MODE")).toBe("'a b'");
});

test("obj? and obj?? describe an object", async () => {
  await printed('def area(w, h=2):\n    """Of a rectangle."""\n    return w * h');
  expect(await printed("area?")).toMatch(/Signature: +area\(w, h=2\).*Docstring:\nOf a rectangle\./s);
  expect(await printed("??area")).toContain("return w * h");
  expect(await printed("str.*strip?")).toBe("str.lstrip\nstr.rstrip\nstr.strip\n");
  expect(await printed("nothing.here?")).toBe("Object `nothing.here` not found.\n");
  expect(await printed("%timeit?")).toContain("-n loops");
});

describe("! commands", () => {
  beforeAll(async () => {
    await files.write("d/n.csv", `\ufeff${Array.from({ length: 12 }, (_, n) => `${n}\r\n`).join("")}`);
    await files.write("d/a b.txt", "é|\n");
    await files.write("d/.hidden", "");
  });

  test.each([
    ["!ls d", "a b.txt\nn.csv\n"],
    ["%ls -A d", ".hidden\na b.txt\nn.csv\n"],
    ["!ls d/*.csv  # the tables", "d/n.csv\n"],
    ["!cat 'd/a b.txt' && pwd", "é|\n/workspace\n"],
    ["!head d/n.csv", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n"],
    ["name = 'n.csv'\n!head -n {1 + 1} d/$name", "0\n1\n"],
    ["!cat d/n.csv | head -3 | tail -n1", "2\n"],
    ["!cat d/n.csv > /dev/null 2>&1", ""],
    ["names = !ls d\nprint(names)", "['a b.txt', 'n.csv']\n"],
    ["def show(n):\n    !head -$n d/n.csv\nshow(1)", "0\n"],
    ["get_ipython().system('head -1 d/n.csv')", "0\n"],
  ])("%j", async (code, expected) => {
    expect(await printed(code)).toBe(expected);
  });

  test("ls -l gives sizes", async () => {
    expect(await printed("!ls -lh d")).toMatch(/^total [\d.]+K\n-rw.* 4 .* a b\.txt\n-rw.* 41 .* n\.csv\n$/);
  });
});

test.each([
  ["%load_ext autoreload", "%load_ext autoreload is unavailable in Sandtab and was ignored"],
  ["%autoreload 2", "%autoreload 2 is unavailable"],
  ["%matplotlib notebook", "Figures are shown inline"],
  ["!hg status", "hg: command not found"],
  ["!cat missing.txt", "missing.txt: No such file"],
  ["!cat 'open", "unexpected EOF"],
  ["!head -n x d/n.csv", "invalid number of lines"],
  ["!pip download tiny", "pip download is unavailable"],
])("%j warns and goes on", async (code, warning) => {
  expect(await python.run(`${code}\n1`)).toMatchObject({
    result: "1",
    stdout: "",
    stderr: expect.stringContaining(warning),
  });
});

test.each([
  ["%%ruby\nputs 1", "%%ruby is unavailable"],
  ["x = 1\n%%time\nx", "%%time must be the first line"],
  ["%%writefile\nx", "name one file"],
  ["%pip install no-such-package", "indexes.pypi"],
  ["%pip install -r absent.txt", "There is no requirements file absent.txt"],
  ["%pip install --target x tiny", "--target"],
])("%j is an error", async (code, message) => {
  expect((await python.run(code)).error.message).toContain(message);
});

test("pip installs in each of its spellings", async () => {
  expect(await printed("%pip install -U tiny>=1.0")).toBe("Successfully installed tiny-1.0 tiny-dep-1.0\n");
  expect(await evaluate(python, "import tiny\ntiny.ANSWER")).toBe("42");
  expect(await printed("pip install tiny")).toBe("Requirement already satisfied: tiny\n");
  await files.write("requirements.txt", "\ufeff# ours\r\n-r more.txt\r\n");
  const units = [..."\ufefftiny-lazy==1.*  # pinned\r\n"].map((char) => char.charCodeAt(0));
  await files.write("more.txt", new Uint8Array(units.flatMap((unit) => [unit >> 8, unit & 255])));
  expect(await printed("import sys\n!{sys.executable} -m pip install -q -r requirements.txt")).toBe("");
  expect(await printed("!pip freeze")).toBe("tiny==1.0\ntiny-dep==1.0\ntiny-lazy==1.0\n");
  expect(await printed("%pip freeze | tail -1")).toBe("tiny-lazy==1.0\n");
  expect(await printed("%pip freeze > /dev/null 2>&1  # hush")).toBe("");
  await files.write("limits.txt", "tiny<1");
  expect((await python.run("%pip install tiny -c limits.txt")).error.message).toContain("tiny<1");
});

test("%%capture keeps the output for later", async () => {
  expect((await python.run("%%capture kept\nprint('a')\ndisplay(1)\n2")).outputs).toEqual([]);
  const { outputs } = await python.run("kept.show()");
  expect(outputs.map((it) => it.text ?? it.data["text/plain"])).toEqual(["a\n", "1", "2"]);
});

test("a script exported from a notebook runs", async () => {
  expect(await evaluate(python, "get_ipython().run_cell_magic('time', '', 'z = 4\\nz + 1')")).toBe("5");
  expect(await evaluate(python, "from IPython import get_ipython as g\ng().run_line_magic('pwd', '')")).toBe(
    "'/workspace'",
  );
});
