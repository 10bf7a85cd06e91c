import { afterAll, describe, expect, test } from "vitest";
import { addCell, messageFor, partOf, slot } from "./cells.js";

await addCell("", "", "", afterAll).run();
addCell("", "", 'language="js"', afterAll);

const [RIGHT, WRONG] = ["def double(n): return 2 * n", "def double(n): return n + 2"];
const CASE = `import unittest
class Tests(unittest.TestCase):
    def test_three(self): self.assertEqual(double(3), 6)
`;
const SUITE = `${CASE}suite = unittest.defaultTestLoader.loadTestsFromTestCase(Tests)\n`;
const FROM_UNITTEST = "test_three: 5 != 6";
const DIFFERS = "double(3) gave 5, but 6 was expected.";
const NOT_YET = "That is not right yet.";
const IN_A_FILE = `open("answer.py", "w").write(_code)
open("test_it.py", "w").write('''from answer import double\n${CASE}''')
`;

describe("a check passes the right answer and fails a wrong one", () => {
  test.for([
    [`${CASE}unittest.main(exit=False)`, FROM_UNITTEST],
    [`${CASE}unittest.main(argv=[""], exit=False, verbosity=2);`, FROM_UNITTEST],
    [`${CASE}if __name__ == "__main__":\n    unittest.main()`, FROM_UNITTEST],
    [CASE, FROM_UNITTEST],
    [
      `${SUITE}import io\nr = unittest.TextTestRunner(io.StringIO()).run(suite)\nprint(r.wasSuccessful())`,
      FROM_UNITTEST,
    ],
    [`${SUITE}suite.run(unittest.TestResult())`, FROM_UNITTEST],
    [`${SUITE}assert unittest.TextTestRunner().run(suite).wasSuccessful(), "Not all pass"`, "Not all pass"],
    [
      `${CASE.replace("self.assertEqual(double(3), 6)", "\n        with self.subTest(): assert double(3) == 6")}`,
      `test_three: ${DIFFERS}`,
    ],
    [CASE.replace("double(3), 6", '[double(3)], [6], "Twice"'), "test_three: Lists differ: [5] != [6] : Twice"],
    ['""">>> double(3)\n6\n"""\nimport doctest\ndoctest.testmod()', DIFFERS],
    ['import doctest\ndoctest.run_docstring_examples(">>> double(3)\\n6", globals())', DIFFERS],
    [">>> double(3)\n6", DIFFERS],
    ["def test_three():\n    assert double(3) == 6", DIFFERS],
    ["async def test_three():\n    assert double(3) == 6", DIFFERS],
    ["class TestIt:\n    def test_three(self): assert double(3) == 6", DIFFERS],
    ["double(3) == 6\ndouble(2) == 4", DIFFERS],
    ['assert (double(3) == 6, "Twice")', "Twice"],
    ["assert (double(n) == 2 * n for n in range(4))", expect.stringContaining("gave False")],
    ["all(double(n) == 2 * n for n in range(4))", NOT_YET],
    ['try:\n    assert double(3) == 6\nexcept AssertionError:\n    print("No")', DIFFERS],
    ["import sys\nsys.exit(0 if double(3) == 6 else 'Twice')", "Twice"],
    ["%time x = double(3)\nassert x == 6", "x gave 5, but 6 was expected."],
    [`${IN_A_FILE}!python -m unittest test_it`, NOT_YET],
    [
      "from threading import Thread\ndef f(): assert double(3) == 6\nt = Thread(target=f)\nt.start()\nt.join()",
      NOT_YET,
    ],
  ])("%s", async ([check, message], { skip }) => {
    skip(/Thread|!python/.test(check) && !("Suspending" in WebAssembly));
    const cell = addCell("", slot("check", check));
    expect(await messageFor(cell, WRONG)).toEqual(message);
    expect(await messageFor(cell, RIGHT)).toBe("Correct.");
  });

  test.for([
    'import { test } from "node:test";\ntest("three", () => assert(double(3) === 6))',
    "async function main() { await null; assert(double(3) === 6) }\nmain()",
    "setTimeout(() => assert(double(3) === 6), 10)",
  ])("in JavaScript: %s", async (check) => {
    const cell = addCell("", slot("check", check), 'language="js"');
    for (const body of ["n + 2", "process.exit(0)"]) {
      expect(await messageFor(cell, `const double = (n) => ${body}`)).not.toBe("Correct.");
    }
    expect(await messageFor(cell, "const double = (n) => n * 2")).toBe("Correct.");
  });
});

test("the examples of the starting code hold, whatever becomes of its docstring", async () => {
  const documented = (result, body) =>
    `def double(n):\n    """\n    >>> double(3)\n    ${result}\n    """\n    ${body}`;
  const cell = addCell(documented(6, "..."), slot("check", "import doctest\ndoctest.testmod()"));
  for (const code of [documented(6, "return 5"), documented(5, "return 5"), WRONG]) {
    expect(await messageFor(cell, code)).toBe(DIFFERS);
  }
  for (const code of [documented(6, "return 2 * n"), RIGHT]) expect(await messageFor(cell, code)).toBe("Correct.");
});

test.for([
  ["import doctest\ndoctest.testmod()", RIGHT, "No tests ran"],
  ["import unittest\nunittest.main(exit=False)", RIGHT, "No tests ran"],
  [CASE.replace("    def", "    @unittest.skip('')\n    def"), RIGHT, "No tests ran"],
  ["def test_it(fixture): assert False", RIGHT, "never ran its test test_it"],
  ["assert double(3) == 6", "def double(n): exit()", "ended the program"],
  ["async def f(): assert False\nf()\npass", RIGHT, NOT_YET],
])("a check that tried nothing passes nothing: %s", async ([check, code, message]) => {
  expect(await messageFor(addCell("", slot("check", check)), code)).toContain(message);
});

test("a check may want the reader's own tests to fail", async () => {
  const check = `import unittest\n${WRONG}\nassert not unittest.main(exit=False).result.wasSuccessful(), "Missed it"`;
  const cell = addCell("", slot("check", check));
  expect(await messageFor(cell, CASE)).toBe("Correct.");
  expect(await messageFor(cell, CASE.replace("double(3), 6", "double(2), 4"))).toBe("Missed it");
});

test.for([
  ["assert 6 == double(3)", DIFFERS],
  ["for n, expected in (2, 4), (3, 6): assert expected == double(n)", DIFFERS],
  ["assert double(2) == 4 and double(3) == 6", DIFFERS],
  ["import math\nassert math.isclose(double(3), 6, rel_tol=0.01)", DIFFERS],
  ["assert 5 < double(3)", "double(3) gave 5, but more than 5 was expected."],
  ["assert not double(0)", "double(0) gave 2, but False was expected."],
  ["assert 'hi' in _output", "Your code printed '', but something with 'hi' was expected."],
  ["items = iter([1, 2])\nassert next(items) == 2", "next(items) gave 1, but 2 was expected."],
  ["assert False", NOT_YET],
])("a bare assert says what it got: %s", async ([check, message]) => {
  expect(await messageFor(addCell("", slot("check", check)), WRONG)).toBe(message);
});

describe("cases", () => {
  const cases = slot("input", "3\n4") + slot("output", "7") + slot("input", "10\n-1") + slot("output", "9");
  const ASK = 'a, b = int(input("First: ")), int(input("Second: "))\n';

  test("judge a program that asks questions, with no typing", async () => {
    const cell = addCell("", cases);
    expect(await messageFor(cell, `${ASK}print(a + b, "")\nprint()`)).toBe("Correct.");
    expect(partOf(cell, "output").textContent).toBe("First: 10\nSecond: -1\n9 \n\n");
    expect(await messageFor(cell, "import sys\nprint(sum(map(int, sys.stdin)))")).toBe("Correct.");
    for (const [code, message] of [
      ["print(7)", "The input was “10”, “-1”. Your code printed “7”, but “9” was expected."],
      [ASK, "Your output ended where “7” was expected."],
      [`${ASK}print(a + b)\nprint(a)`, "Your code also printed “3”"],
      [`${ASK}input()`, "asked for more input"],
      ["1 / 0", "ZeroDivisionError"],
    ]) {
      expect(await messageFor(cell, code)).toContain(message);
    }
  });

  test("may show the prompts, keep their leading spaces, and leave the output to a check", async () => {
    const pasted = addCell("", slot("input", "3\n4") + slot("output", "First: 3\nSecond: 4\n7"));
    expect(await messageFor(pasted, `${ASK}print(a + b)`)).toBe("Correct.");
    const spaced = addCell("", slot("output", "  *\n **"));
    expect(await messageFor(spaced, "print(' *\\n**')")).toContain("“ *”, but “  *”");
    const loose = addCell("", slot("input", "Ada") + slot("input", "Bo") + slot("check", "assert _input in _output"));
    expect(await messageFor(loose, "input()\nprint('Ada')")).toContain("printed 'Ada\\n'");
    expect(await messageFor(loose, "print('Hi', input())")).toBe("Correct.");
  });

  test("work in JavaScript", async () => {
    const cell = addCell("", cases, 'language="js"');
    expect(await messageFor(cell, "console.log(+prompt('a') + +prompt('b'))")).toBe("Correct.");
    expect(await messageFor(cell, "console.log(prompt('a') + prompt('b'))")).toContain("“34”");
  });
});
