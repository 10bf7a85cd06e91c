// Commands that use `node`, each with what it prints. tests/shell holds the real Node to them, and tests/desktop ours.

/** Writes files, and then runs the command. */
export const withFiles = (files, command) =>
  [
    ...Object.entries(files).map(
      ([path, text]) => `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND`,
    ),
    command,
  ].join("\n");

const TESTS = `const { test, describe, it, after } = require("node:test"), assert = require("assert");
console.log("loading");
const timer = setInterval(() => {}, 1000); after(() => clearInterval(timer));
test("fine", (t) => t.diagnostic("a note"));
test("wrong", () => assert.strictEqual(1, 2));
describe("suite", () => { it("throws", async () => { await 0; throw new Error("boom") }); it.skip("skipped"); it.todo("later") });`;
const OUTLINE = `grep -E '^ *(ok|not ok|1\\.\\.|# (tests|suites|pass|fail|cancelled|skipped|todo|loading|a note))' | sed "s|[0-9] - $PWD/||"`;

export const NODE_COMMANDS = {
  "-e, -p, arguments and statuses": [
    `node -e 'console.log(process.argv.slice(1), typeof require, path.sep)' a -b; node -p '({ a: [6 * 7] })'
    node -e 'process.exitCode = 3'; echo $?; node -e 'try { process.exit(4) } finally { console.log("no") }'; echo $?
    node --nonsense 2>/dev/null; echo $?; node gone.js 2>&1 | grep -c "Cannot find module"`,
    "[ 'a', '-b' ] function /\n{ a: [ 42 ] }\n3\n4\n9\n1\n",
  ],
  "standard input in each form, and bytes through a pipe": [
    `echo 'console.log(1)' | node; printf 'a\\nb' | node -p 'fs.readFileSync(0, "utf8").split("\\n")'
    seq 3 | node -e 'readline.createInterface({ input: process.stdin }).on("line", (l) => console.log(l * 2))'
    printf '\\xff\\x00' | node -e 'process.stdin.pipe(process.stdout)' | od -An -tx1
    node -e 'for (let i = 0; ; i++) fs.writeSync(1, i + "\\n")' 2>/dev/null | head -1`,
    "1\n[ 'a', 'b' ]\n2\n4\n6\n ff 00\n0\n",
  ],
  "the event loop and its end": [
    withFiles(
      {
        "a.js": `process.on("exit", (code) => console.log("exit", code)).once("beforeExit", () => setTimeout(console.log, 1, "again"));
        setInterval(() => {}, 1000).unref(); setImmediate(() => { console.log("immediate"); setTimeout(later, 20) });
        Promise.resolve().then(() => console.log("promise")); process.nextTick(() => console.log("tick"));
        function later() { console.log("timer"); new Blob(["x"]).text().then(() => console.log("blob")) }`,
      },
      `node a.js; node --input-type=module -e 'await new Promise(() => {})' 2>/dev/null; echo $?`,
    ),
    "tick\npromise\nimmediate\ntimer\nblob\nagain\nexit 0\n13\n",
  ],
  "errors that nothing catches": [
    withFiles(
      { "a.js": `function f() {\n  null.x;\n}\nsetTimeout(f);`, "b.js": "let a = ;" },
      `node a.js 2>e; echo $?; grep -E '^TypeError|null.x|a.js:2:8' e | sed "s|at .*(|(|; s|$PWD/||"
      node -e 'Promise.reject(new RangeError("r"))' 2>&1 | grep ^RangeError; node --check b.js 2>&1 | grep -c ^SyntaxError
      node -e 'process.on("uncaughtException", (e) => console.log("got", e.message)); throw Error("it")'; echo $?`,
    ),
    "1\n  null.x;\nTypeError: Cannot read properties of null (reading 'x')\n    (a.js:2:8)\nRangeError: r\n1\ngot it\n0\n",
  ],
  "CommonJS, with node_modules and the cache": [
    withFiles(
      {
        "lib/index.js": `console.log("load", require.main === module); exports.n = require("dep").n + require("../data").n;`,
        "data.json": '{ "n": 2 }',
        "node_modules/dep/package.json": '{ "main": "src/x" }',
        "node_modules/dep/src/x.js": "exports.n = 40;",
        "run.js": `#!/usr/bin/env node\nconsole.log(require("./lib").n, require.main === module);
        delete require.cache[require.resolve("./lib")]; require("./lib");
        try { require("nowhere") } catch (error) { console.log(error.code) }`,
      },
      "chmod +x run.js; ./run.js",
    ),
    "load false\n42 true\nload false\nMODULE_NOT_FOUND\n",
  ],
  "ES modules": [
    withFiles(
      {
        "package.json": '{ "type": "module", "imports": { "#b": "./b.js" } }',
        "a.js": `import { b, bump } from "#b"; import c, { named } from "./c.cjs"; import dep from "dep/part"; import { fileURLToPath } from "url";
        bump(); console.log(b, c, named, dep, fileURLToPath(import.meta.url) === process.argv[1]);
        for (const name of ["./b", "dep/hidden"]) await import(name).catch((error) => console.log(error.code));`,
        "b.js": "export let b = await Promise.resolve(1); export const bump = () => b++;",
        "c.cjs": "exports.named = require('dep/part');",
        "node_modules/dep/package.json": '{ "exports": { "./part": { "import": "./m.mjs", "require": "./c.js" } } }',
        "node_modules/dep/m.mjs": 'export default "module";',
        "node_modules/dep/c.js": 'module.exports = "script";',
      },
      `node a.js; node -e 'import("./b.js").then((it) => console.log(it.b))'`,
    ),
    "2 { named: 'script' } script module true\nERR_MODULE_NOT_FOUND\nERR_PACKAGE_PATH_NOT_EXPORTED\n1\n",
  ],
  "files, links and modes": [
    `echo old > kept; mkdir gone; touch gone/x; node -e 'fs.mkdirSync("d/e", { recursive: true }); fs.writeFileSync("d/e/f", "1\\n");
    fs.appendFileSync("kept", "new\\n"); fs.renameSync("d/e", "e"); fs.symlinkSync("e/f", "link"); fs.chmodSync("e/f", 0o755);
    fs.rmSync("gone", { recursive: true }); process.chdir("e"); fs.copyFileSync("../link", "g"); console.log(fs.lstatSync("../link").isSymbolicLink())'
    cat kept link e/g; readlink link; stat -c %a e/f; ls`,
    "true\nold\nnew\n1\n1\ne/f\n755\nd\ne\nkept\nlink\n",
  ],
  "child_process, waited for or not": [
    withFiles(
      {
        "a.js": `const { execSync, spawnSync, spawn } = require("child_process"), fs = require("fs");
        fs.writeFileSync("in", "b\\na\\n"); console.log(execSync("sort in | tee out").length, fs.readFileSync("out", "utf8"));
        const { status, stdout } = spawnSync(process.execPath, ["-e", "process.stdin.pipe(process.stdout); process.exitCode = 5"], { input: "é", encoding: "utf8" });
        console.log(status, stdout, spawnSync("sleep", ["9"], { timeout: 50 }).signal, spawnSync("nowhere").error.code);
        const child = spawn("node", ["-e", 'process.on("SIGTERM", () => process.exit(7)); console.log("up"); setInterval(() => {}, 99)']);
        child.stdout.once("data", () => child.kill()); child.on("close", (code) => console.log(code, child.pid > 0));`,
      },
      "node a.js",
    ),
    "4 a\nb\n\n5 é SIGTERM ENOENT\n7 true\n",
  ],
  "--test finds the files and reports them together": [
    withFiles(
      { "a.test.js": TESTS, "test/broken.mjs": "throw new Error()", "lib.js": "process.exit(1)" },
      `node --test > out; echo $?; cat out | ${OUTLINE}; grep -c "error: 'boom'" out`,
    ),
    `1\n# loading\nok 1 - fine\n# a note\nnot ok 2 - wrong\n    not ok 1 - throws\n    ok 2 - skipped # SKIP\n    ok 3 - later # TODO\n    1..3
not ok 3 - suite\nnot ok test/broken.mjs\n1..4\n# tests 6\n# suites 1\n# pass 1\n# fail 3\n# cancelled 0\n# skipped 1\n# todo 1\n1\n`,
  ],
  "mocked timers, and a clock that a test replaces": [
    withFiles(
      {
        "a.js": `require("node:test")("clock", (t) => { t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now: 5 });
        const seen = []; setInterval(() => seen.push("i"), 40); setTimeout(() => seen.push("t"), 50); clearTimeout(setTimeout(() => seen.push("no")));
        t.mock.timers.tick(100); console.log("saw", seen.join(""), Date.now(), new Date().getTime()) });
        process.on("beforeExit", () => process.nextTick(() => {})); performance.now = () => 0;
        setTimeout(() => console.log("saw", require("vm").runInThisContext("6 * 7")), 200)`,
      },
      "node a.js | grep ^saw",
    ),
    "saw iti 105 105\nsaw 42\n",
  ],
  "vm, with contexts that keep their variables apart": [
    withFiles(
      {
        "a.js": `const vm = require("vm"), box = vm.createContext({ n: 1, atob }), run = (code) => vm.runInContext(code, box, "own.js");
        console.log(run("var n = n + 1; let hidden = 5; function f() { return ++hidden } loose = 7; n"), run("f() + hidden"));
        console.log(Object.keys(box).sort().join(), typeof loose, run("this === globalThis && this.n"), run("typeof process + atob('YQ==')"));
        run("function f() { return 0 }; Math.abs = f"); console.log(box.f(), vm.runInNewContext("Math.abs(-a)", { a: 3 }), vm.isContext(box));
        try { run("\\n typo") } catch ({ name, stack }) { console.log(name, stack.includes("own.js:2:2")) }
        vm.runInThisContext("var shared = 4"); console.log(shared, vm.compileFunction("return a + n", ["a"], { parsingContext: box })(1));`,
      },
      "node a.js",
    ),
    "2 12\natob,f,loose,n undefined 2 undefineda\n0 3 true\nReferenceError true\n4 3\n",
  ],
  "what tools ask of the engine and the standard modules": [
    withFiles(
      {
        "a.js": `const fs = require("fs"), v8 = require("v8"), net = require("net"), { Console } = require("console");
        const usual = Error.prepareStackTrace; Error.prepareStackTrace = (_, [site]) => site;
        const site = new Error().stack; Error.prepareStackTrace = usual;
        console.log(site.getFileName() === __filename, site.getLineNumber(), site.getColumnNumber(), typeof new Error().stack);
        const value = { m: new Map([[1n, new Set([-0, NaN])]]), a: [0, -0, , undefined], d: new Date(5), r: /a\\/b/g, b: Buffer.from("x") };
        value.self = value; console.log(require("util").isDeepStrictEqual(v8.deserialize(v8.serialize(value)), value));
        new (class extends Console { log(it) { super.log("%d!", it) } })(process.stdout).log(3);
        console.log(["1.2.3.4", "1.2.3", "01.2.3.4", "::1", "1::2::3", "fe80::1%lo"].map(net.isIP).join(), require("url").parse("/a?b").query);
        console.log(require("module").builtinModules.includes("module"), fs.opendirSync(".").readSync().name);
        const { port1, port2 } = new MessageChannel(); port1.onmessage = ({ data }) => { console.log(data); port1.close() };
        new fs.ReadStream("a.js", { end: 4 }).on("data", (bytes) => port2.postMessage(String(bytes)));`,
      },
      "node a.js 2>&1",
    ),
    "true 3 22 string\ntrue\n3!\n4,0,0,6,0,6 b\ntrue a.js\nconst\n",
  ],
  "warnings, and an error after its test has ended": [
    withFiles(
      {
        "a.js": `process.on("warning", (it) => console.log(it.name, it.code)); process.emitWarning("old", { type: "Own", code: "A1" });
        process.emitWarning("two", "DeprecationWarning", "B2"); console.log("first")`,
        "b.js": `const test = require("node:test"); test("early", () => void setTimeout(() => null.x, 50)); setTimeout(() => test("late", () => {}), 0)`,
      },
      `node a.js 2> e; grep -c '^(node:[0-9]*) .A1. Own: old' e; node --no-warnings a.js 2>&1 >/dev/null
      NODE_NO_WARNINGS=0 node --no-deprecation a.js 2>&1 | grep -c 'Own\\|Deprec'; node --disable-warning=A1 a.js 2>&1 | grep -c old; node b.js > out; echo $?; grep -c '^ok' out`,
    ),
    "first\nOwn A1\nDeprecationWarning B2\n1\n2\n0\n1\n2\n",
  ],
  "tests by name, in a plain script, and one that never ends": [
    withFiles(
      { "a.js": TESTS, "b.mjs": 'import test from "node:test"; test("waits", () => new Promise(() => {}))' },
      `node --test --test-name-pattern=fine --test-reporter=spec a.js | grep -E '^ℹ (pass|fail)'
      node a.js | grep '^# fail'; node b.mjs > out; echo $?; grep '^# cancelled' out`,
    ),
    "ℹ pass 1\nℹ fail 0\n# fail 2\n1\n# cancelled 1\n",
  ],
};
