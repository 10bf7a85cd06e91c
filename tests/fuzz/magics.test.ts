import fc from "fast-check";
import { loadPyodide } from "pyodide";
import { expect, test } from "vitest";

const numRuns = Number(process.env.SANDTAB_FUZZ_RUNS ?? 1000);
const settings = { numRuns, seed: Number(process.env.SANDTAB_FUZZ_SEED ?? 1) };
const timeout = 60_000 + 20 * numRuns;

const pyodide = await loadPyodide();
pyodide.FS.mkdir("/guest");
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: "workers/python/guest" }, "/guest");
// The rewriting never calls the worker's bridge, but its package imports it.
pyodide.registerJsModule("_sandtab_js", {});
const [transform, compiles] = pyodide
  .runPython(`
import ast, sys, warnings
sys.dont_write_bytecode = True
sys.path.append("/guest")
warnings.simplefilter("ignore")
from _sandtab.magics import transform

def compiles(source):
    try:
        compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return False
    return True

transform, compiles`)
  .toJs();

const linesOf = (source) => source.split(/\r\n|\r|\n/);

const magic = fc.constantFrom(
  "%matplotlib inline",
  "%time x = f('''",
  '%timeit -n1 [a for a in "(((',
  "%pip install 'a>=1' # why",
  "%run script.py",
  "%unknown é😀 \\ x",
  "!ls -l {x} $y",
  "!cat \"it's",
  "!!ls",
  "files = !ls",
  "a.b, c = %pwd",
  "len?",
  "??os.path",
  "np.*load*?",
  "pip install a",
);

/** Valid statements, whose lines look like magics. */
const python = fc.oneof(
  fc.constantFrom(
    "x = (7\n% 4)",
    "x = (7\n%y)",
    "x = [a\n!=b\n\n# c\n%d]",
    "x = a \\\n%b",
    "x = a \\\n!= b",
    "x %= y",
    "pip = 3",
    "pip in install",
    "x = '%d?' % y  # what?",
    "x = 'a\\\n%time b'",
    'x = f"{d["\'"]!r:>{w}}"',
    "x = f'{a\n%b\n!r}'",
    "x = t'''{a\n!s}\n!ls\n'''",
    "x = '#', '\"\"\"', \"(\"  # ''' (",
    "x = r'''\\'''\n%pwd\n'''",
    "f(a=\n1\n%b)",
  ),
  fc
    .tuple(fc.constantFrom("", "x = ", "x = r", "print(end=''), "), fc.array(magic, { maxLength: 3 }))
    .map(([start, inside]) => `${start}"""\n${inside.join("\n")}\n%%time\n"""`),
);

/** Lines, each marked with whether it is a magic. */
const { block } = fc.letrec((tie) => ({
  block: fc.array(tie("statement"), { minLength: 1, maxLength: 4 }).map((parts) => parts.flat()),
  statement: fc.oneof(
    { maxDepth: 3 },
    python.map((text) => text.split("\n").map((line, row) => ({ line, isContinued: row > 0 }))),
    magic.map((line) => [{ line, isMagic: true }]),
    fc.constantFrom("", "# %time ?", "#!x '''").map((line) => [{ line, isContinued: true }, { line: "pass" }]),
    fc
      .tuple(fc.constantFrom("if a:", "for i in b:", "def f():", "async def g():", "class C:", "with c:"), tie("block"))
      .map(([line, body]) => [{ line }, ...body.map((it) => (it.isContinued ? it : { ...it, line: `  ${it.line}` }))]),
  ),
}));

test("rewrites every magic and nothing else, into code that compiles", { timeout }, () => {
  fc.assert(
    fc.property(block, fc.constantFrom("\n", "\r\n"), (lines, lineEnd) => {
      const rewritten = transform(lines.map(({ line }) => line).join(lineEnd));
      const changed = linesOf(rewritten).map((line, row) => line !== lines[row].line);
      expect(changed).toEqual(lines.map(({ isMagic = false }) => isMagic));
      expect(compiles(rewritten), rewritten).toBe(true);
    }),
    settings,
  );
});

test("on any text keeps the line count, and leaves valid Python as it is", { timeout }, () => {
  const signs = [
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "\f",
    "\0",
    "\u2028",
    "\ud800",
    ..."%!?=\\#()[]{}'\":.,*;x1",
  ];
  const words = ["%%", "'''", '"""', "f'", "time", "writefile a", "pip install", "def f():", "if x:"];
  const piece = fc.oneof(fc.constantFrom(...signs), fc.constantFrom(...signs, ...words), magic, python);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.constantFrom("", "\n"), (pieces, between) => {
      const source = pieces.join(between);
      const rewritten = transform(source);
      expect(linesOf(rewritten)).toHaveLength(linesOf(source).length);
      if (compiles(source)) expect(rewritten).toBe(source);
    }),
    settings,
  );
});

test("gets through very long lines and cells", () => {
  for (const filler of [" ", "a", "a.", "a, ", "%", "\n"]) {
    expect(transform(`%pwd\n${filler.repeat(100_000)}\n`)).toMatch(/^__sandtab_shell__/);
  }
});
