import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();

const PRELUDE = `
import os, sqlite3, subprocess, sys
from sandtab import call
con = sqlite3.connect('w.db', timeout=0.1)
def add(n):
    with con: con.executemany('insert into t values (?)', ((i,) for i in range(n)))
def count(): return con.execute('select count(*) from t').fetchone()[0]
def check(): return count(), con.execute('pragma integrity_check').fetchone()[0]
mode = con.execute('pragma journal_mode=wal').fetchone()[0]
con.executescript('create table if not exists t(x); -- a comment; with a semicolon')`;

async function connected(more) {
  const python = await context("python", more);
  await evaluate(python, PRELUDE);
  return python;
}

test("SQLite keeps its rollback journal, and its commits through an undo", async () => {
  const python = await connected();
  expect(await evaluate(python, "add(100); con.execute('select concat(?)', [mode]).fetchone()[0]")).toBe("'delete'");
  await evaluate(python, "add(500)", { undoable: true });
  await python.undo();
  expect(await evaluate(python, "add(10); check()")).toBe("(610, 'ok')");

  await evaluate(python, "con.execute('insert into t values (1)')");
  await evaluate(python, "add(500)", { undoable: true });
  expect((await python.undo()).message).toContain("transaction was rolled back");
  expect(await evaluate(python, "add(1); check()")).toBe("(1112, 'ok')");

  await evaluate(python, "con.execute('insert into t values (1)')");
  await evaluate(python, "unrelated = 1", { undoable: true });
  await python.undo();
  expect(await evaluate(python, "con.commit(); check()")).toBe("(1113, 'ok')");
});

test("SQLite has contexts take turns, and tells the second of two writers that it is locked", async () => {
  let meanwhile: () => Promise<unknown>;
  const first = await connected({ functions: { other: () => meanwhile() } });
  const second = await connected({ workspace: first.workspace });
  for (const python of [first, second, first, second]) await evaluate(python, "add(10)");

  meanwhile = async () => (await second.run("add(1)")).error.message;
  expect(await evaluate(first, "add(1)\nawait call('other')")).toBe("'database is locked'");

  // The first began before this commit, and builds on it all the same.
  meanwhile = () => evaluate(second, "add(100)");
  expect(await evaluate(first, "await call('other')\nadd(1)\ncheck()")).toBe("(142, 'ok')");

  await evaluate(first, "con.execute('begin'); count()");
  await evaluate(second, "add(1)");
  expect(await evaluate(first, "count()")).toBe("142");
  expect((await first.run("add(1)")).error.message).toBe("database is locked");

  await evaluate(first, "con.execute('insert into t values (1)')");
  expect((await second.run("add(1)")).error.message).toBe("database is locked");
  await first.stop();
  expect(await evaluate(second, "con.execute('pragma busy_timeout=5000'); add(1); check()")).toBe("(144, 'ok')");
  expect((await second.files.list()).map(({ path }) => path)).toEqual(["w.db"]);
});

test("SQLite in children sees every commit, and loses no row among writers", async () => {
  const python = await connected();
  const code = `
def child(code): return subprocess.Popen([sys.executable, '-c', "import sqlite3; c = sqlite3.connect('w.db', timeout=40)\\n" + code], stdout=subprocess.PIPE, text=True)
def counted(): return int(child("print(c.execute('select count(*) from t').fetchone()[0])").communicate()[0])
add(1); one = counted(); add(1); two = counted()
writers = [child("for i in range(30): c.execute('insert into t values (1)'); c.commit()") for _ in range(2)]
con.execute('pragma busy_timeout=40000')
own = 0
while any(it.poll() is None for it in writers): add(1); own += 1; __import__('time').sleep(0.02)
stuck = child("c.execute('insert into t values (1)'); print(flush=True); import time; time.sleep(99)")
stuck.stdout.readline(); stuck.kill(); stuck.wait(); add(1)
import multiprocessing
def forked():
    with sqlite3.connect('w.db') as c: c.execute('pragma journal_mode=wal'), c.execute('insert into t values (1)')
fork = multiprocessing.Process(target=forked); fork.start(); fork.join()
one, two, [it.returncode for it in writers], count() - own, check()[1]`;
  expect(await evaluate(python, code, { timeoutMs: 60_000 })).toBe("(1, 2, [0, 0], 64, 'ok')");
});

test("SQLite opens a file that was saved in WAL mode, with its log or without", async () => {
  const python = await connected();
  // A connection that is alone needs no shared memory, and writes the same files as a desktop.
  const code = `
import shutil
maker = sqlite3.connect('/tmp/made.db', autocommit=True)
maker.executescript('pragma locking_mode=exclusive; pragma journal_mode=wal; create table t(x); insert into t values (1), (2)')
shutil.copy('/tmp/made.db', 'log.db'), shutil.copy('/tmp/made.db-wal', 'log.db-wal')
maker.close()
shutil.copy('/tmp/made.db', 'closed.db')
with open('closed.db', 'r+b') as closed: closed.seek(18), closed.write(bytes([2, 2]))
found = [open('log.db', 'rb').read(20)[18:]]
for name in 'log.db', 'closed.db':
    con = sqlite3.connect(name)
    found.append(count())
    add(1)
    found.append(check())
found`;
  expect(await evaluate(python, code)).toBe("[b'\\x02\\x02', 2, (3, 'ok'), 2, (3, 'ok')]");
  expect((await python.files.list()).map(({ path }) => path)).toEqual(["closed.db", "log.db", "w.db"]);
});

test("after an undo, an open file writes its buffered line once, and goes on from the end", async () => {
  const python = await context();
  await evaluate(
    python,
    "logs = [open('a', 'a'), open('w', 'w'), open('kept', 'a')]\nfor it in logs: it.write('1\\n')",
  );
  await evaluate(python, "for it in logs[:2]: it.write('2\\n'); it.flush()", { undoable: true });
  await python.files.write("kept", "page\n");
  await python.undo();
  await evaluate(python, "for it in logs: it.write('3\\n'); it.close()");
  const texts = await Promise.all(["a", "w", "kept"].map((path) => python.files.readText(path)));
  expect(texts).toEqual(["1\n2\n3\n", "1\n2\n3\n", "page\n1\n3\n"]);
});

test("a join keeps the rows whose keys are equal only under a collation", async () => {
  const code = `import sqlite3
joined = sqlite3.connect(":memory:")
joined.executescript("create table a(x collate rtrim); create table b(y collate rtrim); insert into a values ('k'); insert into b values ('k  ')")
joined.execute("select count(*) from a join b on x = y").fetchone()`;
  expect(await evaluate(await context("python"), code)).toBe("(1,)");
});

test("newer date codes and modifiers work when written out, as parameters, and in a stored view", async () => {
  const code = `import sqlite3
def ask(sql, *values): return sqlite3.connect("dates.db").execute(sql, values).fetchone()
ask("create view due as select date('2024-01-31', '+1 month', 'floor')")
(ask("select strftime('%F %T', 0, 'unixepoch')"), ask("select time('01:02:03.5', ?)", "subsec"), ask("select * from due"),
  ask("select strftime(?, '2024-01-31'), date('never')", "%Y"))`;
  expect(await evaluate(await context("python"), code)).toBe(
    "(('1970-01-01 00:00:00',), ('01:02:03.500',), ('2024-02-29',), ('2024', None))",
  );
});
