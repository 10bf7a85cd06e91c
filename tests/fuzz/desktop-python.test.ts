// Runs the same generated calls in Pyodide, with our stand-ins, and in this machine's CPython on glibc.
// SANDTAB_REFERENCE_PYTHON names another interpreter than `python3`.

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { loadPyodide } from "pyodide";
import { expect, test } from "vitest";
import { replaceLocalTime } from "../../workers/python/pyodide/local-time.js";

const PYTHON = process.env.SANDTAB_REFERENCE_PYTHON ?? "python3";
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { numRuns, seed: 1 });

const program = (setUp, inputs) => `import json, os, sqlite3, time
${setUp}
def attempt(args):
    try: return answer(*args)
    except Exception as error: return type(error).__name__
answers = json.dumps([attempt(args) for args in json.loads(${JSON.stringify(JSON.stringify(inputs))})])
`;

function onDesktop(setUp, inputs) {
  const input = `${program(setUp, inputs)}print(answers)`;
  return JSON.parse(execFileSync(PYTHON, { input, maxBuffer: 2 ** 26, env: { ...process.env, TZ: "UTC" } }));
}

const pyodide = await loadPyodide();

pyodide.FS.mkdir("_sandtab");
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: "workers/python/guest/_sandtab" }, "_sandtab");
pyodide.runPython("import sys; sys.dont_write_bytecode = True");

function inPyodide(module, setUp, inputs) {
  return JSON.parse(pyodide.runPython(`from _sandtab import ${module}\n${program(setUp, inputs)}answers`));
}

function expectSame(inputs, ours, theirs) {
  // A call that fails gives the name of its error, and two programs that are broken alike would agree.
  expect(theirs.filter((it) => /^\w+Error$/.test(it)).length).toBeLessThan(inputs.length / 10);
  const rows = inputs.map((input, at) => JSON.stringify({ input, ours: ours[at], theirs: theirs[at] }));
  expect(rows.filter((_, at) => JSON.stringify(ours[at]) !== JSON.stringify(theirs[at])).slice(0, 20)).toEqual([]);
}

const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const someOf = (letters, maxLength) => fc.string({ unit: fc.constantFrom(...letters), maxLength });
const onGlibc = process.report.getReport().header.glibcVersionRuntime !== undefined;

test.runIf(onGlibc)("strftime has glibc's codes, flags, widths and modifiers", () => {
  const code = fc.constantFrom(..."aAbBcCdDeFfgGhHIjklmMnNpPqrRStTuUVwWxXyYzZ%:+");
  const width = fc.constantFrom("", "", "", "1", "3", "12");
  const directive = joined(fc.constant("%"), someOf("-_0^#", 2), width, fc.constantFrom("", "", "", "E", "O"), code);
  const format = joined(fc.constantFrom("", "é "), directive, fc.constantFrom("", "時", " %"));
  const offset = fc.constantFrom(0, 19_800, -12_600, 3600);
  const inputs = sample(fc.tuple(format, fc.integer({ min: -2e9, max: 2e9 }), offset), 20_000);
  const answer = (strftime) => `def answer(format, seconds, offset):
    return ${strftime}(format, time.struct_time((*time.gmtime(seconds), "Abc", offset)))`;
  expectSame(
    inputs,
    inPyodide("time_format", answer("time_format.strftime"), inputs),
    onDesktop(answer("time.strftime"), inputs),
  );
});

test.runIf(onGlibc)("local times are glibc's, under names and rules of zones", () => {
  const zone = fc.constantFrom(
    ..."UTC Asia/Tokyo America/New_York Europe/Berlin Australia/Sydney Asia/Kathmandu America/St_Johns".split(" "),
    ..."JST-9 UTC+3 <+0330>-3:30 AEST-10AEDT-11,M10.5.0,M3.5.0/3 AAA5BBB,J60/1:30,300 PST No/Where".split(" "),
    "",
  );
  const time = fc.integer({ min: 560_000, max: 1_100_000 }).map((halfHours) => halfHours * 1800);
  const inputs = sample(fc.tuple(zone, fc.noBias(time), fc.integer({ min: 0, max: 1 })), 5000);
  const theirs = onDesktop(
    `def answer(zone, seconds, is_dst):
    os.environ["TZ"] = zone; time.tzset()
    local = time.localtime(seconds)
    asked = (*local[:8], is_dst if time.daylight else 0)
    return [*local, local.tm_gmtoff, time.mktime(local), time.mktime(asked), time.timezone]`,
    inputs,
  );
  const ours = inputs.map(([name, seconds, isDst]) => {
    const tm = new Int32Array(12);
    const module = {
      ...{ HEAP32: tm, stackSave() {}, stackRestore() {}, stringToUTF8() {}, UTF8ToString: () => name },
      ...{ stringToUTF8OnStack: (text) => text, _getenv: (variable) => Number(variable === "SANDTAB_ZONE") },
    };
    const imports = { _localtime_js() {}, _mktime_js() {}, _tzset_js() {} };
    replaceLocalTime(module, imports);
    imports._tzset_js(40, 44);
    imports._localtime_js(BigInt(seconds), 0);
    const [second, minute, hour, day, month, year, weekday, dayOfYear, dst, offset] = tm;
    const back = Number(imports._mktime_js(0));
    tm[8] = tm[11] && isDst;
    const fields = [year + 1900, month + 1, day, hour, minute, second, (weekday + 6) % 7, dayOfYear + 1, dst];
    return [...fields, offset, back, Number(imports._mktime_js(0)), tm[10]];
  });
  expectSame(inputs, ours, theirs);
});

const [isSqliteNew] = onDesktop("answer = lambda: sqlite3.sqlite_version_info >= (3, 50)", [[]]);

test.runIf(isSqliteNew)("SQLite's newer functions answer as in SQLite 3.50", () => {
  const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
  const value = fc.oneof(
    fc.constantFrom("null", "0", "7", "-2.5", "1e20", "0.0", "x'6869'", "''", "'é'", "'3 a'", "9007199254740993"),
    someOf("0aF9 -\\u+", 7).map(quoted),
  );
  const call = (name, minLength, maxLength, item = value) =>
    fc.array(item, { minLength, maxLength }).map((args) => `${name}(${args})`);
  const day = fc.date({ min: new Date("1990-01-01"), max: new Date("2030-01-01"), noInvalidDate: true });
  const date = fc.noBias(day).map((it) => quoted(it.toISOString()));
  const rows = fc.array(joined(fc.constant("("), value, fc.constant(",'-')")), { minLength: 1, maxLength: 5 });
  const query = fc.oneof(
    ...[call("concat", 1, 4), call("concat_ws", 2, 5), call("octet_length", 1, 1), call("unhex", 1, 2)],
    ...[call("iif", 2, 7), call("if", 2, 7), call("unistr", 1, 1), call("timediff", 2, 2, date)],
    call("json_pretty", 1, 1, fc.json({ maxDepth: 3 }).map(quoted)),
    rows.map((it) => `string_agg(column1, column2) from (values ${it})`),
  );
  const inputs = sample(fc.tuple(query), 10_000);
  const answer = `db = sqlite3.connect(":memory:")
answer = lambda query: repr(db.execute("select " + query).fetchall())`;
  const adapted = `sqlite_functions.adapt(sqlite3)\n${answer}`;
  expectSame(inputs, inPyodide("sqlite_functions", adapted, inputs), onDesktop(answer, inputs));
});

test.runIf(isSqliteNew)("SQLite's newer date codes and modifiers answer as in SQLite 3.50", () => {
  const number = (min, max) => fc.noBias(fc.integer({ min, max })).map((it) => String(it).padStart(2, "0"));
  const [dash, sign] = [fc.constant("-"), fc.constantFrom("+", "-")];
  const day = joined(number(1990, 2030), dash, number(1, 12), dash, fc.oneof(number(1, 28), number(28, 31)));
  const time = joined(day, fc.constantFrom("", " 00:00", " 12:30:01.5", "T23:59:59.999", " 07:08:09+02:00"));
  const newer = fc.oneof(
    fc.constantFrom("floor", "ceiling", "subsec", "SUBSECOND"),
    joined(
      sign,
      fc.constant("000"),
      fc.nat(9),
      dash,
      number(0, 12),
      dash,
      number(0, 31),
      fc.constantFrom("", " 01:02"),
    ),
  );
  const older = fc.oneof(
    joined(sign, number(0, 14), fc.constantFrom("", "", ".5"), fc.constantFrom(" months", " year", " days", " hours")),
    fc.constantFrom("start of month", "weekday 2", "+01:30", "nonsense"),
  );
  const modifiers = fc.tuple(
    fc.array(older, { maxLength: 2 }),
    newer,
    fc.array(fc.oneof(older, newer), { maxLength: 2 }),
  );
  const code = fc.constantFrom(..."deFfGgHIjJklmMpPRsSTuUVwWY%x").map((it) => `%${it} `);
  const name = fc.constantFrom("date", "time", "datetime", "julianday", "unixepoch");
  const query = fc.oneof(
    fc.tuple(name, time, modifiers).map(([it, ...rest]) => `${it}('${rest.flat(2).join("','")}')`),
    fc.tuple(joined(code, code), time, modifiers).map((all) => `strftime('${all.flat(2).join("','")}')`),
    fc.tuple(joined(code, code), fc.noBias(fc.nat())).map(([it, at]) => `strftime('${it}', ${at}, 'unixepoch')`),
  );
  const inputs = sample(fc.tuple(query), 4000);
  const answer = (prepare) => `def answer(query):
    db = sqlite3.connect(":memory:")
    ${prepare}
    return repr(db.execute("select " + query).fetchall())`;
  const prepare = "if sqlite_dates.may_need_newer(query): sqlite_dates.add_functions(db)";
  expectSame(inputs, inPyodide("sqlite_dates", answer(prepare), inputs), onDesktop(answer(""), inputs));
});
