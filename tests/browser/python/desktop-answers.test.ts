import { afterAll, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({}, afterAll);
const python = await sandbox.createContext({ name: "answers" });
const files = sandbox.files();

test("a script under %run is __main__, for unittest and pickle, and the cells are afterwards", async () => {
  await files.write(
    "suite.py",
    `import pickle, unittest
class Point: pass
class Tests(unittest.TestCase):
    def test_pickles(self): self.assertIsInstance(pickle.loads(pickle.dumps(Point())), Point)
    def test_fails(self): self.fail("on purpose")
unittest.main()`,
  );
  const { success, stderr } = await python.run("mine = 1\n%run suite.py");
  expect([success, stderr]).toEqual([false, expect.stringMatching(/Ran 2 tests.*FAILED \(failures=1\)/s)]);
  const after = "import __main__\n__main__.mine, type(pickle.loads(pickle.dumps(Point()))) is Point";
  expect(await evaluate(python, after)).toBe("(1, True)");
  expect((await python.run("%run -m unittest --help")).stdout).toContain("usage:");
});

test("a memory map writes to its own file after that is closed, and leaves no descriptor open", async () => {
  await files.write("mapped", "....");
  const code = `import mmap, os, threading
def free(): return (number := os.open("mapped", os.O_RDONLY), os.close(number))
def mapped():
    with open("mapped", "r+b") as file: return mmap.mmap(file.fileno(), 0)
before = free()
view = mapped()
with open("bystander", "w+b", buffering=0) as bystander:
    bystander.write(b"kept")
    view[:1] = b"a"; view.flush()
    view[1:2] = b"b"; del view
with mapped() as view: view[2:3] = b"c"
free() == before, type(view), len(mmap.mmap(-1, 9)), threading.get_native_id() > 0`;
  expect(await evaluate(python, code)).toBe("(True, <class 'mmap.mmap'>, 9, True)");
  expect([await files.readText("mapped"), await files.readText("bystander")]).toEqual(["abc.", "kept"]);
});

test("captured lines have IPython's helpers", async () => {
  const code = `rows = !printf 'b 10\\nA 9\\nsuite.py\\n'
rows.grep('a').s, rows.grep('1', prune=True, field=1), rows.sort(1, nums=True), rows.fields(-1, 5), rows.fields()[0]`;
  expect((await evaluate(python, code)).replace(/\s+/g, " ")).toBe(
    "('A 9', ['A 9', 'suite.py'], ['suite.py', 'A 9', 'b 10'], ['10', '9', 'suite.py'], ['b', '10'])",
  );
});

test("%xmode sets how much a traceback shows", async () => {
  const failing = "def half(n):\n    before = 1\n    return n / 0\nhalf(84)";
  const under = async (mode) => (await python.run(`%xmode ${mode}\n${failing}`)).error.traceback;
  expect(await under("Minimal")).toBe("ZeroDivisionError: division by zero");
  expect(await under("Context")).toMatch(/before = 1\n--> +4 +return n \/ 0/);
  expect(await under("verbose")).toContain("n = 84");
  expect(await under("Plain")).not.toContain("before");
  expect(await under("Loud")).toContain("The modes are");
});

test("SQLite has its newer functions", async () => {
  const code = `import sqlite3
sqlite3.connect(":memory:").execute("""select concat_ws('-', 1.0, null, 'a'), unhex('68 69', ' '), iif(0, 1),
  timediff('2024-03-01', '2023-01-31 12:00'), string_agg(column1, '+') from (values (1), (2))""").fetchone()`;
  expect(await evaluate(python, code)).toBe("('1.0-a', b'hi', None, '+0001-00-29 12:00:00.000', '1+2')");
});

test("TZ reaches datetime, strftime and SQLite, and a checkpoint keeps it", async () => {
  const own = await sandbox.createContext({ name: "zone" });
  const set = "import os, time, sqlite3\nfrom datetime import datetime\nos.environ['TZ'] = 'America/New_York'";
  await evaluate(own, `${set}\ntime.tzset()`);
  const read = `print(time.strftime("%-l:%M%P %Z %z", time.localtime(1720000000)), datetime(2024, 1, 1).timestamp(),
    time.tzname, *sqlite3.connect("").execute("select time(0, 'unixepoch', 'localtime')").fetchone())`;
  const expected = { stdout: "5:46am EDT -0400 1704085200.0 ('EST', 'EDT') 19:00:00\n", stderr: "" };
  expect(await own.run(read)).toMatchObject(expected);
  const change = "os.environ['TZ'] = 'JST-9'; time.tzset(); time.tzname, time.timezone";
  expect(await evaluate(own, change, { undoable: true })).toBe("(('JST', 'JST'), -32400)");
  await own.undo();
  expect(await own.run(read)).toMatchObject(expected);
});
