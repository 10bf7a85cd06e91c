/** A package, a cell that uses it as its own documentation does, and the result that Node gives. */
export const USES = [
  [
    "lodash",
    "const _ = require('lodash'); _.chunk(require('lodash/fp').map((n) => n * 2)([1, 2, 3]), 2)",
    "[ [ 2, 4 ], [ 6 ] ]",
  ],
  [
    "lodash-es",
    "import _, { template } from 'lodash-es'; [_.sum([1, 2]), template('<%= a %>')({ a: 1 })]",
    "[ 3, '1' ]",
  ],
  [
    "zod",
    `import { z, ZodTypeAny } from "npm:zod@4"; const User = z.object({ age: z.number() }); type User = z.infer<typeof User>;
    [User.parse({ age: 3 }) as User, User.safeParse({}).error?.issues[0].code]`,
    "[ { age: 3 }, 'invalid_type' ]",
  ],
  [
    "date-fns",
    `import { addDays, format } from "date-fns"; import { de } from "date-fns/locale/de";
    format(addDays(new Date(2024, 1, 28), 2), "d MMMM", { locale: de })`,
    "'1 März'",
  ],
  [
    "papaparse",
    "require('papaparse').parse('a,b\\n1,x', { header: true, dynamicTyping: true }).data",
    "[ { a: 1, b: 'x' } ]",
  ],
  [
    "mathjs",
    "import * as math from 'mathjs'; [math.evaluate('det([1, 2; 3, 4])'), math.derivative('x^2', 'x') + '']",
    "[ -2, '2 * x' ]",
  ],
  [
    "d3-array",
    "import { median, rollup } from 'd3-array'; [median([1, 5, 2]), rollup([1, 1], (it) => it.length, String).get('1')]",
    "[ 2, 2 ]",
  ],
  [
    "arquero",
    `import * as aq from "arquero";
    aq.table({ k: ["a", "a"], v: [1, 2] }).derive({ w: (d: any) => d.v * 2 }).groupby("k").rollup({ t: aq.op.sum("w") }).objects()`,
    "[ { k: 'a', t: 6 } ]",
  ],
  [
    "yaml",
    "import YAML from 'yaml'; [YAML.parse('a: [1]'), require('yaml').stringify({ b: 2 })]",
    "[ { a: [ 1 ] }, 'b: 2\\n' ]",
  ],
  ["js-yaml", "require('js-yaml').load('a: 1')", "{ a: 1 }"],
  [
    "dayjs",
    "import dayjs from 'dayjs'; import utc from 'dayjs/plugin/utc'; dayjs.extend(utc); dayjs.utc(0).format()",
    "'1970-01-01T00:00:00Z'",
  ],
  [
    "csv-parse",
    `import fs from "fs"; import { parse } from "csv-parse"; fs.writeFileSync("a.csv", "x\\n1\\n");
    await fs.createReadStream("a.csv").pipe(parse({ columns: true })).toArray()`,
    "[ { x: '1' } ]",
  ],
  [
    "uuid",
    "import { v4, v5, validate } from 'uuid'; [validate(v4()), v5('a', v5.DNS)]",
    "[ true, '4f3f2898-69e3-5a0d-820a-c4e87987dbce' ]",
  ],
  ["marked", "require('marked').marked('*a*')", "'<p><em>a</em></p>\\n'"],
  [
    "jszip",
    `import JSZip from "jszip"; const bytes = await new JSZip().file("a", "b").generateAsync({ type: "nodebuffer" });
    await (await JSZip.loadAsync(bytes)).file("a").async("string")`,
    "'b'",
  ],
  [
    "xlsx",
    `const XLSX = require("xlsx"), book = XLSX.utils.book_new();
    XLSX.utils.book_append_sheet(book, XLSX.utils.json_to_sheet([{ a: 1 }]), "S"); XLSX.writeFile(book, "a.xlsx");
    XLSX.utils.sheet_to_json(XLSX.readFile("a.xlsx").Sheets.S)`,
    "[ { a: 1 } ]",
  ],
  ["cheerio", "import { load } from 'cheerio'; load('<p>a &amp; b')('p').text()", "'a & b'"],
  ["chalk", "import { Chalk } from 'chalk'; new Chalk({ level: 1 }).red('a')", "'\\x1B[31ma\\x1B[39m'"],
  ["ajv", "import Ajv from 'ajv'; new Ajv().compile({ type: 'integer' })(1.5)", "false"],
  [
    "dotenv",
    "require('fs').writeFileSync('.env', 'A=1'); require('dotenv').config({ quiet: true }); process.env.A",
    "'1'",
  ],
];
