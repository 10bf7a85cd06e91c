import { expect, test } from "vitest";
import { readPipArguments, readProject, splitPipCommand } from "../../../src/protocol/pip.js";
import { includeFiles } from "../../../src/protocol/requirements-files.js";

const read = (text) => readPipArguments(text.split(" "));

test("options are read in each of their spellings, and anywhere among the words", () => {
  expect(read("-qU install -rone.txt a --no-cache --pre --progress-bar off -vr two --constraint=c -- -b")).toEqual({
    words: ["install", "a", "-b"],
    options: [
      ["--upgrade", ""],
      ["--requirement", "one.txt"],
      ["--pre", ""],
      ["--requirement", "two"],
      ["--constraint", "c"],
    ],
    isQuiet: true,
  });
});

test.each([
  ["install --target x a", "--target is unavailable"],
  ["install -qt .", "-t is unavailable"],
  ["install --no a", "--no is unavailable"],
  ["install -r", "-r takes a value"],
  ["install --pre=1 a", "--pre takes no value"],
])("pip %s is refused", (text, problem) => {
  expect(read(text).problem).toContain(problem);
});

test.each([
  ["a>=1,<2 b[x]<3 c==1.*", ["a>=1,<2", "b[x]<3", "c==1.*"]],
  [String.raw`'a >= 1' "b; os_name != \"nt\"" c\ d '$e' "*"`, ["a >= 1", 'b; os_name != "nt"', "c d", "$e", "*"]],
  ["a.whl#sha256=1  # it's needed", ["a.whl#sha256=1"]],
  ["a 2>/dev/null", ["a"]],
  ["a>/dev/null 2>&1", ["a"], true],
  ["a &> /dev/null # hush", ["a"], true],
])("%s needs no shell", (text, argv, discardsOutput = false) => {
  expect(splitPipCommand(text)).toEqual({ argv, needsShell: false, discardsOutput });
});

test.each(["a | tail", "a > log", "a && b", "a; b", "$A", `"it's $A'"`, "`a`", "*.whl", "'a"])(
  "%s is for the shell",
  (text) => {
    expect(splitPipCommand(text).needsShell).toBe(true);
  },
);

test.each([
  [".", ".", ""],
  [".[dev, test]", ".", "[dev, test]"],
  ["libs/my app", "libs/my app", ""],
  ["app-1.0.tar.gz[x]", "app-1.0.tar.gz", "[x]"],
  ["app[x] @ file:///workspace/my%20app", "/workspace/my app", "[x]"],
  ["--editable app[x]", "app", "[x]", true],
  ["-e file:.#egg=app", ".", "", true],
])("%s names a project", (line, location, extras, isEditable = false) => {
  expect(readProject(line)).toEqual({ line, location, extras, isEditable });
});

test.each([
  "app[x]>=1",
  "./a-1-py3-none-any.whl[x]",
  "a @ file:///a-1-py3-none-any.whl",
  "a @ https://host.test/a.tar.gz",
  "https://host.test/a.tar.gz",
  "-e git+https://host.test/a",
  "a; platform_version == '1/2'",
  "--index-url /simple/",
])("%s names no project", (line) => {
  expect(readProject(line)).toBeUndefined();
});

test("a file's lines take its place, and a fault names the file", async () => {
  const files = {
    "my deps/all.txt": "--pre --no-deps\n-r 'b.txt'\n--constraint=c.txt\na --hash=sha256:1",
    "my deps/b.txt": "b ; os_name != 'nt'",
    "my deps/c.txt": "a<2",
    "bad.txt": "-f .",
  };
  const include = (lines) => includeFiles(lines, async (path) => new Blob([files[path]]));
  expect(await include(["first", "-r my deps/all.txt"])).toEqual({
    lines: ["first", "--pre", "--no-deps", "b ; os_name != 'nt'", "a --hash=sha256:1"],
    constraints: ["a<2"],
  });
  await expect(include(["-r bad.txt"])).rejects.toThrow("bad.txt is refused: the option -f is unavailable");
});
