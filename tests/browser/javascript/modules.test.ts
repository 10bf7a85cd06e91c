import { describe, expect, inject, test } from "vitest";
import { evaluate } from "../../support/sandbox.js";
import { failure, javascriptSandbox } from "./support.js";

const { js } = await javascriptSandbox({ network: [inject("outsideOrigin")] });

describe("workspace modules", () => {
  test("every form of import and export, with relative paths and JSON", async () => {
    const context = await js({
      "lib/index.js": `\ufeffexport * from "./maths.js"\r\nexport * as all from "./maths.js"\r
        export { default as greet, default as "odd name" } from "./greet.js"
        import config from "../config.json" with { type: "json" }
        export { config }
        export default class {}`,
      "lib/maths.js": "export const { pi, e: [e] } = { pi: 3, e: [2] }\nexport default 1",
      "lib/greet.js":
        "import { pi } from './maths.js'\nexport default function () { return { pi, url: import.meta.url } }",
      "config.json": '\ufeff{ "on": true }',
    });
    await evaluate(context, "import Main, { pi, all, greet, config, 'odd name' as odd } from './lib/index.js'");
    expect(await evaluate(context, "[Main.name, greet.name, pi, all.e, config.on, odd === greet].join()")).toBe(
      "'default,default,3,2,true,true'",
    );
    expect(await evaluate(context, "greet()")).toBe("{ pi: 3, url: 'workspace:/lib/greet.js' }");
    expect(await evaluate(context, "await import('./lib/maths.js')")).toContain("{ default: 1, e: 2, pi: 3 }");
  });

  test("cycles, top-level await and live bindings", async () => {
    const context = await js({
      "even.js": `import { odd } from "./odd.js"; export let calls = 0; console.log("even")
        export function even(n) { calls++; return n === 0 || odd(n - 1) }`,
      "odd.js": `import { even } from "./even.js"; await 0; console.log("odd", typeof even)
        export const odd = (n) => n !== 0 && even(n - 1); await import("./odd.js")`,
    });
    const result = await context.run("import { even, calls } from './even.js'; [even(4), calls]");
    expect(result).toMatchObject({ stdout: "odd function\neven\n", result: "[ true, 3 ]" });
    expect((await failure(context, "calls = 0")).name).toBe("TypeError");
  });

  test("a module runs once, until it or one of its imports is edited", async () => {
    const context = await js({ "a.js": "export { n } from './b.js'; console.log('a')", "b.js": "export const n = 1" });
    const both = await context.run("(await Promise.all([import('./a.js'), import('./a.js')]))[1].n");
    expect(both).toMatchObject({ stdout: "a\n", result: "1" });
    const code = "import { n } from './a.js'; n";
    expect(await context.run(code)).toMatchObject({ stdout: "", result: "1" });
    await context.files.write("b.js", "export const n = 2");
    expect(await context.run(code)).toMatchObject({ stdout: "a\n", result: "2" });
  });

  test("failures name the file and the cause, and a later try works", async () => {
    const context = await js({
      "bad.js": "\nexport const x = ;",
      "picky.js": "export const x = 1;\nif (!globalThis.ready) throw new Error('not ready')",
    });
    expect((await failure(context, "import './bad.js'")).traceback).toContain("at bad.js:2:18");
    expect((await failure(context, "import './picky.js'")).traceback).toBe("Error: not ready\n    at picky.js:2:30");
    await evaluate(context, "ready = true");
    expect((await failure(context, "import { y } from './picky.js'")).message).toContain("export named 'y'");
    expect((await failure(context, "import './pick'")).message).toContain('Cannot find the module "pick"');
    expect((await failure(context, "import '../up.js'")).message).toContain("outside the workspace");
    expect((await failure(context, "import 'left-pad'")).message).toContain("no npm registry");
  });
});

test("a URL is imported only from an origin in network", async () => {
  const origin = inject("outsideOrigin");
  const code = `import word, { n } from "${origin}/hit/${crypto.randomUUID()}"; word + n`;
  expect(await evaluate(await js(), code)).toBe("'outside7'");
  expect((await failure(await js({}, { network: [] }), code)).message).toContain(
    `the origin ${origin} is not in \`network\``,
  );
});

describe('the module "sandtab"', () => {
  test("files: changes are stored and reported, and errors have the host's codes", async () => {
    const context = await js({ "in.txt": "é", "old/a.txt": "a", "swap/b.txt": "b" });
    const result = await context.run(`import { files } from "sandtab"
      await files.write("out/x.bin", await files.read("in.txt"))
      await files.write("temp.txt", ""); await files.remove("temp.txt")
      await files.remove("old"); await files.remove("swap"); await files.write("swap", "now a file")
      ;(await files.list()).map((it) => it.path).join()`);
    expect(result.result).toBe("'in.txt,out,out/x.bin,swap'");
    expect(result.files.map(({ path, change }) => `${change} ${path}`)).toEqual([
      "deleted old/a.txt",
      "created out/x.bin",
      "created swap",
      "deleted swap/b.txt",
    ]);
    expect(await context.files.readText("out/x.bin")).toBe("é");

    const calls = [
      ["read", "none"],
      ["read", "out"],
      ["list", "none"],
      ["list", "in.txt"],
      ["remove", "none"],
      ["remove", "."],
      ["write", "../x", ""],
      ["write", "out", ""],
      ["write", "in.txt/x", ""],
      ["write", "x", 5],
    ];
    for (const [method, ...args] of calls) {
      const expected = await context.files[method](...args).then(
        () => "ok",
        (error) => error.code,
      );
      const code = `await files.${method}(...${JSON.stringify(args)}).then(() => "ok", (error) => error.code)`;
      expect(await evaluate(context, code), code).toBe(`'${expected}'`);
    }
  });

  test("display: markup, bundles, images, clear and update", async () => {
    const context = await js();
    const { outputs } = await context.run(`import { HTML, Markdown } from "sandtab"
      display("gone"); display.clear()
      display(HTML("<b>x</b>"))
      display({ "application/json": { n: 1 } })
      display(Uint8Array.of(0x89, 80, 78, 71))
      display(new Blob(["<svg/>"], { type: "image/svg+xml" }))
      display(0, { id: "bar" }).update({ done: true })
      Markdown("# y")`);
    expect(outputs).toMatchObject([
      { data: { "text/html": "<b>x</b>" } },
      { data: { "application/json": { n: 1 } } },
      { data: { "image/png": "iVBORw==" } },
      { data: { "image/svg+xml": "<svg/>" } },
      { data: { "text/plain": "{ done: true }" }, metadata: { display_id: "bar" } },
      { output_type: "execute_result", data: { "text/markdown": "# y" } },
    ]);
  });

  test("call reaches the host's functions", async () => {
    const functions = { double: ({ n }) => n * 2, fail: () => Promise.reject(new Error("no luck")) };
    const context = await js({}, { functions });
    expect(await evaluate(context, "import { call } from 'sandtab'; await call('double', { n: 4 })")).toBe("8");
    expect((await failure(context, "await call('fail')")).message).toContain("no luck");
  });
});
