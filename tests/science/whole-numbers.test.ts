import { afterAll, expect, test } from "vitest";
import cases from "../fixtures/numbers/cases.json";
import desktop from "../fixtures/numbers/desktop.json";
import libraries from "../fixtures/numbers/libraries.json";
import setup from "../fixtures/numbers/setup.py?raw";
import { runCase } from "../support/cases.js";
import { realPackages } from "../support/package-index.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "numbers" });
await evaluate(python, setup);

async function answers(context, expected = desktop) {
  const code = `print(json.dumps({code: repr(eval(code, globals())) for code in ${JSON.stringify(Object.keys(expected))}}))`;
  const { stdout, stderr } = await context.run(code);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test.for(cases)("$id", (each) => runCase(python, each));

test("expressions give what they give on a desktop, also after a restore", async () => {
  expect(await answers(python)).toEqual(desktop);
  await using copy = await python.fork();
  expect(await answers(copy)).toEqual(desktop);
});

test("a pool's processes get numpy's functions, and closures over numpy, as the user's", async () => {
  const code = `from joblib import Parallel, delayed
Parallel(2)([delayed(np.sum)(small), delayed(lambda: np.arange(200_000).sum())()])`;
  expect(await evaluate(python, code)).toBe("[np.int64(2147483649), np.int64(19999900000)]");
});

test("a workspace module, a script and a child process are the user's code too", async () => {
  const code = `import subprocess
Path("totals.py").write_text("import numpy as np\\ntotal = np.arange(200_000).sum()\\nprint(total)")
import totals
%run totals.py
print(subprocess.check_output([sys.executable, "-c", Path("totals.py").read_text()], text=True), end="")`;
  expect(await python.run(code)).toMatchObject({ stdout: "19999900000\n".repeat(3), stderr: "" });
});

test("the editor's help and completion are about numpy's own functions", async () => {
  for (const [code, documentation, parameter] of [
    ["np.zeros", "Return a new array of given shape", "shape"],
    ["wide.astype", "Copy of the array", "dtype"],
    ["np.random.randint", "Return random integers", undefined],
  ]) {
    const help = await python.help(code);
    expect(help.documentation).toContain(documentation);
    if (parameter) expect(help.call.parameters).toContain(parameter);
  }
  expect((await python.complete("np.arang", 8)).matches).toEqual([{ text: "arange", kind: "function" }]);
  expect((await python.complete("wide.cums", 9)).matches).toEqual([{ text: "cumsum", kind: "function" }]);
});

test("a compiled library keeps numpy's own functions and 32-bit indices", async () => {
  const code = `eval(compile("np.arange(2).dtype, mask.nonzero()[0].dtype, type(np.array)", pd.__file__, "eval"))`;
  expect(await evaluate(python, code)).toBe("(dtype('int32'), dtype('int32'), <class 'builtin_function_or_method'>)");
});

test.for([
  ["np.take([1, 2], wide + 2**32)", "IndexError", "4294967297 is out of bounds"],
  ["np.repeat([1, 2], wide + 2**32)", "IndexError", "32 bits"],
  ["np.bincount(wide + 2**32)", "IndexError", "32 bits"],
  ["np.random.geometric(1e-15, 9)", "OverflowError", "default_rng"],
  ["np.ones(2)[wide + 2**32]", "IndexError", "4294967297 is out of bounds"],
  ["with np.errstate(divide='raise'): np.array([1.0]) / 0", "FloatingPointError", "divide by zero"],
])("%s is refused with the cause", async ([code, name, cause]) => {
  const { error } = await python.run(code);
  expect(error).toMatchObject({ name, message: expect.stringContaining(cause) });
  expect(error.traceback).not.toContain("whole_numbers");
});

test("seterr holds in later cells and after a restore, until it is set back", async () => {
  await evaluate(python, "before = np.seterr(all='raise')");
  await using copy = await python.fork();
  for (const context of [python, copy]) {
    expect((await context.run("np.log(0)")).error).toMatchObject({ name: "FloatingPointError" });
    expect(await evaluate(context, "np.seterr(**before)\nnp.log(0)")).toBe("np.float64(-inf)");
  }
});

test("a library of pure Python gets int64 from a list, and a compiled one keeps 32 bits", async () => {
  const code = `import dateutil
[eval(compile("np.array([1]).dtype.name", each.__file__, "eval")) for each in (dateutil, pd)]`;
  expect(await evaluate(python, code)).toBe("['int64', 'int32']");
});

test("errstate may silence errors, and a library may ask for anything", async () => {
  const code = `with np.errstate(all="ignore"), eval(compile("np.errstate(over='raise')", np.__file__, "eval")):
    print(np.array([1.0]) / 0)`;
  expect(await python.run(code)).toMatchObject({ stdout: "[inf]\n", stderr: "" });
});

test("scipy, scikit-learn and matplotlib take the user's int64", { timeout: 200_000 }, async () => {
  const code = `from matplotlib.figure import Figure
from scipy import signal, sparse, special, stats
from sklearn.tree import DecisionTreeClassifier
x, y = np.arange(8).reshape(4, 2), np.array([0, 0, 1, 1])
axes = (figure := Figure()).subplots()
axes.hist(x[:, 0], np.arange(8))
axes.triplot([0, 1, 0], [0, 0, 1], np.array([[0, 1, 2]]))
figure.savefig(io.BytesIO())
print(DecisionTreeClassifier().fit(x, y).predict(x), sparse.coo_array((y + 1, (y, y))).toarray().tolist())
print(stats.binom.rvs(y + 3, 1.0), signal.peak_prominences([0, 2, 0], np.array([1]))[0])
print(signal.peak_widths([0, 2, 0], wide[1:], 0.5, (np.array([2.0]), wide[:1], wide[1:] + 1))[0], special.eval_hermite(wide, 2))`;
  expect(await python.run(code)).toMatchObject({
    stdout: "[0 0 1 1] [[2, 0], [0, 4]]\n[3 3 4 4] [2.]\n[1.] [1. 4.]\n",
    stderr: "",
  });
});

test("scipy and scikit-learn hand back what they do on a desktop", { timeout: 200_000 }, async () => {
  expect(await answers(python, libraries)).toEqual(libraries);
});
