import { afterAll, expect, test } from "vitest";
import { answers, refusals } from "../fixtures/sql/cells.json";
import setup from "../fixtures/sql/setup.py?raw";
import { realPackages } from "../support/package-index.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "sql" });

const ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n)";

async function query(sql, options = "", context = python) {
  await evaluate(context, `%%sql found ${options}\n${sql}`);
  return (await context.run("print(shown(found), end='')")).stdout;
}

test("a first cell fetches what it needs, and shows a table", async () => {
  const { result, stderr } = await python.run("%%sql\nselect 1 + 1 as two");
  expect({ result, stderr }).toEqual({ result: "   two\n0    2", stderr: "" });
  await evaluate(python, setup);
});

test.for(Object.entries(answers))("%s", async ([sql, answer]) => {
  expect(await query(sql)).toBe(answer);
});

test.for(Object.entries(refusals))("%s is refused with the cause", async ([sql, cause]) => {
  const { error } = await python.run(`%%sql\n${sql}`);
  expect(error).toMatchObject({ name: "SqlError", message: expect.stringContaining(cause) });
  expect(error.traceback).not.toContain("_sandtab");
});

test("every kind of column comes back as it was", async () => {
  await evaluate(python, "back = %sql select * from kinds\npd.testing.assert_frame_equal(back, kinds)");
});

test("generated comparisons of times keep the rows that pandas keeps", async () => {
  expect(await evaluate(python, "await wrong_comparisons(150)")).toBe("[]");
});

test.for([
  [
    "--dates month --decimal ,",
    "select day, price from unclear limit 1",
    "day: datetime64[us] [2024-01-02 00:00:00]; price: int64 [1234]",
  ],
  [
    "--dates=day --decimal .",
    "select day, price from unclear limit 1",
    "day: datetime64[us] [2024-02-01 00:00:00]; price: float64 [1.234]",
  ],
  ["--encoding cp1251", "select город from russian", "город: str [Пенза]"],
  ["--header 1", 'select "2" from bare', "2: int64 [4]"],
  ["-d shop.db", "select name from customers, sales limit 1", "name: str [from the file]"],
  ["<< sqlite:///shop.db", "select name from customers", "name: str [from the file]"],
])("%s settles how it reads", async ([options, sql, answer]) => {
  expect(await query(sql, options)).toBe(answer);
});

test.for([
  ["--dates year", "--dates takes day or month"],
  ["--encoding klingon", "--encoding takes the name of an encoding"],
  ["postgresql://localhost/shop", "postgresql is unavailable"],
  ["one two", "two is not understood"],
  ["-d people.csv", "not a database"],
])("the line %s is refused", async ([line, cause]) => {
  expect((await python.run(`%%sql ${line}\nselect * from sales`)).error.message).toContain(cause);
});

test("a workbook's first sheet is read and named, and another can be chosen", async () => {
  const write = `with pd.ExcelWriter("book.xlsx", engine="openpyxl") as book:
    sales.to_excel(book, sheet_name="One", index=False)
    pd.DataFrame({"code": ["NA", "NO"], 2024: [1, 2]}).to_excel(book, sheet_name="By year", index=False)`;
  await evaluate(python, `import openpyxl\n${write}`);
  expect((await python.run("%sql select cents from book")).stderr).toContain("Only its sheet “One” was read");
  expect(await query("select * from book", "--sheet 'By year'")).toBe("code: str [NA, NO]; 2024: int64 [1, 2]");
});

test("a totals row is pointed out, and columns that are not read are not", async () => {
  const { stderr } = await python.run("%%sql\nselect item, n from totalled");
  expect(stderr).toBe(
    "totalled.csv: Its last row is marked “Total”. If that is a total, leave it out of sums with WHERE.\n",
  );
});

test("each cell sees the DataFrame and the file as they are now", async () => {
  for (const n of [1, 2]) {
    await python.files.write("fresh.csv", `b\n${n}\n`);
    await evaluate(python, `latest = pd.DataFrame({"a": [${n}]})`);
    expect(await query("select a + b as n from latest, fresh")).toBe(`n: int64 [${2 * n}]`);
  }
});

test("another context sees a file's tables, and neither the DataFrames nor the tables of this one", async () => {
  await evaluate(python, "%sql sqlite:///made.db\n%sql create table saved as select cents from sales\n%sql sqlite://");
  await using other = await sandbox.createContext({ name: "other" });
  expect(await evaluate(other, "total = %sql select sum(cents) from saved\nint(total.iat[0, 0])")).toBe("3000000013");
  for (const table of ["sales", "kept"])
    expect((await other.run(`%sql select * from ${table}`)).error.message).toContain(`no such table: ${table}`);
});

test("tables come through a checkpoint, and a fork's are its own", async () => {
  await using copy = await python.fork();
  expect(await query("delete from kept where region = ';'; select count(*) n from kept", "", copy)).toBe(
    "n: int64 [4]",
  );
  expect(await query("select cents from sales join events on day = at", "", copy)).toBe("cents: int64 [3000000000]");
  expect(await query("select count(*) n from kept")).toBe("n: int64 [5]");
});

test.for([
  ["", `${ENDLESS} select count(*) from n, sales`],
  ["", `${ENDLESS} select median(i) from n where i regexp '7'`],
  ["", `begin; delete from kept; ${ENDLESS} select i from n`],
  ["-d made.db", `${ENDLESS} insert into saved select i from n where i % 1000 = 0`],
])("a stop ends %s %s, and loses nothing", async ([options, sql]) => {
  const stopped = await python.run(`%%sql ${options}\n${sql}`, { timeoutMs: 300 });
  expect(stopped.abortReason).toBe("timeout");
  expect(stopped.recovery).toBeUndefined();
  const counts = "select (select count(*) from kept) a, (select count(*) from saved) b, count(*) c from sales";
  expect(await query(counts)).toBe("a: int64 [5]; b: int64 [4]; c: int64 [4]");
});

test("a query reads its DataFrames and parameters, and binds its name", async () => {
  const { names } = await python.run("%%sql --dates day cheap\nselect * from sales where cents < :least", {
    trackNames: true,
  });
  expect(names).toMatchObject({ read: expect.arrayContaining(["sales", "least"]), bound: ["cheap"] });
});
