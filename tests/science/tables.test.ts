import { afterAll, describe, expect, test } from "vitest";
import { TableClosed, TableLink } from "../../src/app/table/link.js";
import { readLine } from "../../src/app/table/read-line.js";
import { realPackages } from "../support/package-index.js";
import { openSandbox } from "../support/sandbox.js";

const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "tables" });
const window = { row: 0, rows: 100, column: 1, columns: 24 };

async function run(code) {
  const result = await python.run(code);
  expect(result.stderr).toBe("");
  return result;
}

await run("import numpy as np, pandas as pd\nfrom decimal import Decimal");

async function open(source) {
  const link = new TableLink(python);
  return { link, ...(await link.ask({ kind: "open", source, window })) };
}

async function openColumn(values) {
  await run(`column = pd.Series(${values})`);
  const { link, page } = await open({ name: "column" });
  const arranged = async (view) => (await link.ask({ kind: "rows", view, window })).columns[0];
  return {
    link,
    texts: page.columns[0],
    filter: (query) => arranged({ filters: { 1: query } }),
    sort: (descending) => arranged({ filters: {}, sort: { column: 1, descending } }),
    summary: (filters = {}) => link.ask({ kind: "summary", view: { filters }, column: 1 }),
  };
}

describe("a column", () => {
  test("of integers is shown, sorted, filtered and summarized without rounding", async () => {
    const [low, high] = ["9007199254740992", "9007199254740993"];
    const { texts, filter, sort, summary } = await openColumn(`[${high}, None, ${low}], dtype="Int64"`);
    expect(texts).toEqual([high, null, low]);
    expect([await sort(false), await sort(true)]).toEqual([
      [low, high, null],
      [high, low, null],
    ]);
    for (const query of [high, `> ${low}`, `!= ${low}`, `>= ${low}.5`, `${high}..1e400`]) {
      expect(await filter(query), query).toEqual([high]);
    }
    expect(await filter("is missing")).toEqual([null]);
    expect(await summary()).toEqual({ missing: 1, spread: { least: low, greatest: high, bins: [1, 1] } });
    expect(await summary({ 1: high })).toMatchObject({ missing: 0, spread: { least: high, bins: [1] } });
    await expect(filter("many")).rejects.toThrow("In the filter of column: “many” is not a number");
  });

  test("of objects keeps each one's text, and puts numbers first", async () => {
    const { link, texts, filter, sort, summary } = await openColumn(
      `["<b>", 10**30 + 1, [1], Decimal("0.10"), 10**30, 10**5000], dtype=object`,
    );
    const [even, odd, long] = [`1${"0".repeat(30)}`, `1${"0".repeat(29)}1`, `1${"0".repeat(199)}…`];
    expect(texts).toEqual(["<b>", odd, "[1]", "0.10", even, long]);
    expect(await sort(false)).toEqual(["0.10", even, odd, long, "<b>", "[1]"]);
    expect(await filter(`> ${even}`)).toEqual([odd, long]);
    expect(await summary()).toMatchObject({ missing: 0, distinct: 6 });
    expect(await link.ask({ kind: "value", view: { filters: {} }, row: 5, column: 1 })).toBe(`1${"0".repeat(5000)}`);
  });

  test.each([
    ['[0.1, 0.2, np.nan], dtype="float32"', "0.1", ["0.1"]],
    ["[0.1 + 0.2, 0.3, np.inf, -1e308, 1e308]", "0.3..1", ["0.30000000000000004", "0.3"]],
    ['[0, 2**64 - 1], dtype="uint64"', "> -1", ["0", "18446744073709551615"]],
    ['["Oslo", "a.*", None, "OSLO west"]', "oslo", ["Oslo", "OSLO west"]],
    ['["Oslo", "a.*", None, ""]', ".*", ["a.*"]],
    ['["Oslo", "Oslo west", ""]', "=", [""]],
    ["[True, False]", "true", ["True"]],
    ['pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)', "> mid", ["high"]],
    ['pd.to_datetime(["2024-02-29", "2024-03-31", None])', "2024-03", ["2024-03-31"]],
    ['pd.to_datetime(["2024-03-01 23:30+02:00"])', "<= 2024-03-01", ["2024-03-01 23:30:00+02:00"]],
    ['pd.to_timedelta(["1h", "3h"])', "> 2h", ["0 days 03:00:00"]],
    ['[], dtype="float64"', "> 1", []],
  ])("of %s, filtered by %s", async (values, query, expected) => {
    const { texts, filter, summary } = await openColumn(values);
    expect(await filter(query)).toEqual(expected);
    expect((await summary()).missing).toBe(texts.filter((text) => text === null).length);
  });
});

test("the levels of an index are columns, and names may repeat", async () => {
  await run(`index = pd.MultiIndex.from_tuples([("b", 1), ("a", 2)], names=["key", None])
frame = pd.DataFrame([[1, 2], [3, 4]], index, pd.MultiIndex.from_tuples([("x", "sum")] * 2))`);
  const { link, columns } = await open({ name: "frame" });
  expect(columns.map(({ name }) => name)).toEqual(["key", "", "x / sum", "x / sum"]);
  const view = { filters: { 3: "> 0" }, sort: { column: 0, descending: false } };
  expect((await link.ask({ kind: "rows", view, window })).columns.flat().join("")).toBe("213142");
});

test("an output keeps its own rows, and a large one does not keep its DataFrame alive", async () => {
  const shown = async (code) => (await run(code)).outputs[0];
  const small = await shown("frame = pd.DataFrame({'a': [1, 2]})\ndisplay(frame)\nframe.loc[0, 'a'] = 9");
  expect(Object.keys(small.data).sort()).toEqual(["text/html", "text/plain"]);
  expect(await open({ output: small.metadata.sandtab_table })).toMatchObject({ page: { columns: [["1", "2"]] } });

  const large = await shown("frame = pd.DataFrame({'a': np.zeros(1_000_001, 'int8')})\ndisplay(frame)");
  const source = { output: large.metadata.sandtab_table };
  const { link, page, notes } = await open(source);
  expect([page.rowCount, notes]).toEqual([1_000_001, [expect.stringContaining("as it is now")]]);
  await run("del frame");
  await expect(link.ask({ kind: "rows", view: { filters: {} }, window })).rejects.toBeInstanceOf(TableClosed);
  await expect(open(source)).rejects.toThrow("no longer in memory");
});

test("looking is no run, and can be stopped", async () => {
  await run(`from sandtab import send
class Endless:
    def __str__(self):
        send("looping", None)
        while True: pass
endless = pd.Series([Endless()])`);
  await python.checkpoint();
  python.on("looping", () => python.interrupt());
  await expect(open({ name: "endless" })).rejects.toThrow("It was stopped");
  expect((await python.info()).unsavedRuns).toBeUndefined();
});

describe("a file", () => {
  /** Also checks that the written line gives what the viewer shows. */
  async function read(path, settings = {}) {
    const { columns, page, file, notes } = await open({ path, settings });
    const line = readLine(file.call, path);
    await run(line);
    expect(await open({ name: file.call.variable })).toMatchObject({ columns, page });
    const rows = Object.fromEntries(columns.slice(1).map(({ name }, index) => [name, page.columns[index]]));
    return { rows, line, notes };
  }

  async function readText(text, settings) {
    await python.files.write("sales.csv", text);
    return read("sales.csv", settings);
  }

  const clean = { city: ["Ås", "Lima, PE"], price: ["1234.5", "2.25"], n: ["3", "4"] };

  test.each([
    ['city,price,n\nÅs,1234.5,3\n"Lima, PE",2.25,4\n', ")"],
    ["\ufeffcity;price;n\r\nÅs;1234,5;3\r\nLima, PE;2,25;4", ', sep=";", decimal=",")'],
    ["Sales, 2024\n\ncity\tprice\tn\nÅs\t1,234.5\t3\nLima, PE\t2.25\t4\n", ', sep="\\t", skiprows=2, thousands=",")'],
    ["sep=|\ncity|price|n|\nÅs|1234.5|3|\nLima, PE|2.25|4|\n", ', sep="|", skiprows=1, usecols=range(0, 3))'],
    ['city,price,n\nÅs,1234.5,3,\n"Lima, PE",2.25,4,\n', ", index_col=False)"],
    ['city, price, n\nÅs, 1234.5, 3\n"Lima, PE", 2.25, 4\n', ", skipinitialspace=True)"],
    ['Sales\r\rcity,price,n\rÅs,1234.5,3\r"Lima, PE",2.25,4\r', ', skiprows=2, lineterminator="\\r")'],
    [
      'Sales,,\nExported,2024-01-31,\n,,\ncity,price,n\nÅs,1234.5,3\n,,\n"Lima, PE",2.25,4\n,,\n',
      ', skiprows=3, dtype={"n": "Int64"}).dropna(how="all", ignore_index=True)',
    ],
  ])("saved as %j reads like a clean one", async (text, rest) => {
    expect(await readText(text)).toMatchObject({ rows: clean, line: `sales = pd.read_csv("sales.csv"${rest}` });
  });

  test.each([
    ["9007199254740993", ""],
    ["18446744073709551615", ""],
    ["123456789012345678901234567890", ""],
    ["9007199254740993", "0.5"],
    ["12345", "01234"],
    ["0.30000000000000004", "0.12345678901234568"],
  ])("keeps %j and %j as they are written", async (...values) => {
    const { rows } = await readText(`id,n\n${values.map((value) => `${value},1\n`).join("")}`);
    expect(rows.id).toEqual(values.map((value) => value || null));
  });

  test("keeps a leading zero far down, and a date beside numbers with points in them", async () => {
    expect((await readText(`zip,n\n${"12345,1\n".repeat(5000)}01234,1`)).line).toContain('dtype={"zip": "str"}');
    expect((await readText("day;n\n1.2.2024;1.234,5\n")).rows).toEqual({ day: ["1.2.2024"], n: ["1234.5"] });
  });

  test("has its header told from its data, or chosen", async () => {
    expect((await readText("1,x\n2,y\n")).rows).toEqual({ 0: ["1", "2"], 1: ["x", "y"] });
    expect((await readText("land,2023\nPeru,7\n")).rows).toEqual({ land: ["Peru"], 2023: ["7"] });
    expect((await readText("a,b\nc,d\ne,f\n", { headerRow: 2 })).rows).toEqual({ c: ["e"], d: ["f"] });
    expect(await readText("Exported,2024-01-31\n\nname,age\nAnn,3\nBo,4\n")).toMatchObject({
      rows: { name: ["Ann", "Bo"] },
      notes: ["Left out above the table: Exported 2024-01-31"],
    });
  });

  test("that is unclear or broken says why, and reads once it is settled", async () => {
    expect((await readText("a\tb\n1,234\tx\n")).notes).toEqual([expect.stringContaining("1,234 can be read in two")]);
    expect((await read("sales.csv", { decimal: "." })).rows.a).toEqual(["1234"]);
    await expect(readText(Uint8Array.of(0x61, 0x0a, 0xc5, 0x73))).rejects.toThrow("not UTF-8 text");
    expect((await read("sales.csv", { encoding: "cp1252" })).rows).toEqual({ a: ["Ås"] });
    await expect(readText("a,b\n1,2\n3,4,5\n6,7\n")).rejects.toThrow("Expected 2 fields in line 3, saw 3");
    await expect(readText("")).rejects.toThrow("The file is empty.");
  });

  test("from a spreadsheet is read from its first sheet with rows, below the title", async () => {
    await run(`import openpyxl
book = openpyxl.Workbook()
sheet = book.create_sheet('Q"1')
for row in [["Sales"], [], [None, "id", "zip"], [None, "9007199254740993", "01234"], [None, None, "12345"]]:
    sheet.append(row)
book.save("2024 sales.xlsx")`);
    const { rows, line } = await read("2024 sales.xlsx");
    expect(rows).toEqual({ id: ["9007199254740993", null], zip: ["01234", "12345"] });
    expect(line).toContain(`df = pd.read_excel("2024 sales.xlsx", sheet_name='Q"1', skiprows=2`);
    await python.files.write("fake.xlsx", "a,b");
    await expect(read("fake.xlsx")).rejects.toThrow("not an .xlsx workbook");
  });
});

test("the line leads from the notebook's folder to the file, whatever that is called", () => {
  const call = { variable: "df", function: "read_csv", afterPath: ")" };
  expect(readLine(call, 'data/a"b.csv', "week 1/notes")).toBe('df = pd.read_csv("../../data/a\\"b.csv")');
  expect(readLine(call, "data/~a.csv", "data")).toBe('df = pd.read_csv("./~a.csv")');
});
