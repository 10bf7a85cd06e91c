import { describe, expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();
const paths = async (files) => (await files.list()).map(({ path }) => path);

/** The guest's `files`, called from here. */
function guestFiles(ctx) {
  const call =
    (method) =>
    async (...args) => {
      const code = `await (await import("sandtab")).files.${method}(...${JSON.stringify(args)}).catch((it) => console.log(it.code))`;
      const { stdout } = await ctx.run(code);
      if (stdout) throw { code: stdout.trim() };
    };
  return { makeFolder: call("makeFolder"), move: call("move") };
}

test.each(["page", "guest"])("the %s makes folders, and moves whole or not at all", async (who) => {
  const ctx = await context("javascript");
  const files = who === "page" ? ctx.files : guestFiles(ctx);
  for (const path of ["a/b/c.txt", "ab", "taken"]) await ctx.files.write(path, path);
  await files.makeFolder("a/empty");
  await files.makeFolder("a/b");
  await files.move("a", "new/place");
  await files.move("ab", "./ab");
  const after = ["ab", "new", "new/place", "new/place/b", "new/place/b/c.txt", "new/place/empty", "taken"];
  expect(await paths(ctx.files)).toEqual(after);

  for (const [from, to, code] of [
    ["a", "b", "FILE_NOT_FOUND"],
    ["ab", "taken", "PATH_NOT_ALLOWED"],
    ["ab", "taken/ab", "PATH_NOT_ALLOWED"],
    ["new", "new/place/inner", "PATH_NOT_ALLOWED"],
    ["ab", "../ab", "PATH_NOT_ALLOWED"],
    ["new", "x".repeat(1015), "LIMIT_EXCEEDED"],
  ]) {
    await expect(files.move(from, to), `${from} to ${to}`).rejects.toMatchObject({ code });
  }
  await expect(files.makeFolder("taken")).rejects.toMatchObject({ code: "PATH_NOT_ALLOWED" });
  expect(await paths(ctx.files)).toEqual(after);
  expect(await ctx.files.readText("new/place/b/c.txt")).toBe("a/b/c.txt");
  expect(await evaluate(ctx, `await (await import("sandtab")).files.readText("new/place/b/c.txt")`)).toBe(
    "'a/b/c.txt'",
  );
});

describe("a run's folder", () => {
  const folder = "book";

  test("is Python's working directory, until the code or a run names another", async () => {
    const ctx = await context("python");
    await ctx.files.write("book/beside.py", "WORD = open('word').read()");
    await ctx.files.write("book/word", "inner");
    expect(await evaluate(ctx, "import os, beside; beside.WORD", { folder })).toBe("'inner'");
    await evaluate(ctx, "os.mkdir('deep'); os.chdir('deep')");
    const cwd = (it, options) => evaluate(it, "import os; os.getcwd()", options);
    await using restored = await ctx.fork({ name: "restored" });
    expect(await cwd(restored, { folder })).toBe("'/workspace/book/deep'");

    await ctx.files.move("book/deep", "away");
    expect(await cwd(ctx, { folder })).toBe("'/workspace/book'");
    expect(await cwd(ctx, { folder: "./not/yet/" })).toBe("'/workspace/not/yet'");
    await ctx.restart();
    expect(await cwd(ctx, { folder })).toBe("'/workspace/book'");
    expect((await ctx.run("1", { folder: "book/word" })).error.name).toBe("FileExistsError");
    expect(await cwd(ctx, { folder: "" })).toBe("'/workspace'");
    await expect(ctx.run("1", { folder: ".." })).rejects.toMatchObject({ code: "PATH_NOT_ALLOWED" });
  });

  test("starts JavaScript's paths and imports, also in a restored context", async () => {
    const ctx = await context("javascript");
    await ctx.files.write(
      "book/beside.js",
      `import { files } from "sandtab"; export const word = await files.readText("word")`,
    );
    await ctx.files.write("book/word", "inner");
    await ctx.files.write("top.js", "export const top = 'top'");
    const imports = `import { word } from "./beside.js"; import { top } from "../top.js"; import { files } from "sandtab"`;
    await evaluate(ctx, `${imports}; await files.write("out", "")`, { folder });
    await using restored = await ctx.fork({ name: "restored" });
    const listed = `[word, top, ...(await files.list("..")).map((it) => it.path)].join()`;
    expect(await evaluate(restored, listed)).toBe("'inner,top,.,beside.js,out,word,../top.js'");
    expect(await paths(ctx.files)).toContain("book/out");
  });
});
