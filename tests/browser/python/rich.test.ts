import { afterAll, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const sandbox = await openSandbox({}, afterAll);
const functions = { echo: (args) => ({ got: args }), fail: () => Promise.reject(new Error("no such row")) };
const python = await sandbox.createContext({ name: "rich", functions });
await evaluate(
  python,
  `
def having(**methods):
    return type("Thing", (), {"__repr__": lambda self: "thing", **methods})()`,
);

async function shown(code) {
  const { success, stderr, outputs } = await python.run(code);
  expect(success, stderr).toBe(true);
  return outputs;
}
const dataOf = async (code) => (await shown(code)).map((output) => output.data ?? output.text);

test("_repr_*_ methods give their types, with binary data in base64 and metadata by type", async () => {
  const [output] = await shown(`having(
    _repr_html_=lambda self: "<b>é</b>",
    _repr_png_=lambda self: (b"\\x89PNG", {"width": 3}),
    _repr_json_=lambda self: {"a": (1, None)},
    _repr_svg_=lambda self: b"<svg/>",
    _repr_latex_=lambda self: None,
  )`);
  expect(output).toMatchObject({ output_type: "execute_result", metadata: { "image/png": { width: 3 } } });
  expect(output.data).toEqual({
    "text/plain": "thing",
    "text/html": "<b>é</b>",
    "image/png": "iVBORw==",
    "image/svg+xml": "<svg/>",
    "application/json": { a: [1, null] },
  });
});

test("_repr_mimebundle_ comes before the single methods, and _ipython_display_ before all", async () => {
  const bundle = `_repr_mimebundle_=lambda self, include, exclude: {"text/html": "bundle", "text/plain": "own"}`;
  expect(
    await dataOf(`having(${bundle}, _repr_html_=lambda self: "single", _repr_markdown_=lambda self: "*m*")`),
  ).toEqual([{ "text/html": "bundle", "text/plain": "own", "text/markdown": "*m*" }]);
  expect(await dataOf(`having(${bundle}, _ipython_display_=lambda self: print("myself"))`)).toEqual(["myself\n"]);
  expect(await dataOf(`having(${bundle}, _ipython_display_=lambda self: exec("raise NotImplementedError"))`)).toEqual([
    { "text/html": "bundle", "text/plain": "own" },
  ]);
});

test.each([
  ["_repr_html_=lambda self: 1 / 0", "Thing._repr_html_ failed: ZeroDivisionError"],
  ["_repr_html_=lambda self: 5", "text/html must be str or bytes"],
  ["_repr_json_=lambda self: [float('nan')]", "application/json is not JSON"],
  ["_repr_mimebundle_=lambda self, **_: 'text'", "must be a dict"],
])("%s falls back to text, with a warning", async (method, warning) => {
  expect(await dataOf(`having(${method})`)).toEqual([expect.stringContaining(warning), { "text/plain": "thing" }]);
});

test("classes, and objects that claim every attribute, are only text", async () => {
  expect(await dataOf("having(__getattr__=lambda self, name: lambda *a, **k: 'x')")).toEqual([
    { "text/plain": "thing" },
  ]);
  expect(await dataOf("type(having(_repr_html_=lambda self: 'x'))")).toEqual([
    { "text/plain": "<class '__main__.Thing'>" },
  ]);
});

test("display keeps its place among prints, and can be cleared and updated", async () => {
  expect(await dataOf("print('a', end='')\ndisplay('b', {'text/x': 1})\ndisplay({'text/x': 'c'}, raw=True)")).toEqual([
    "a",
    { "text/plain": "'b'" },
    { "text/plain": "{'text/x': 1}" },
    { "text/x": "c" },
  ]);
  expect(
    await dataOf(
      "from IPython.display import clear_output\nfor n in range(3):\n    clear_output(wait=True)\n    print(n)",
    ),
  ).toEqual(["2\n"]);
  expect(await shown("bar = display(0, display_id='bar')\nprint('x')\nbar.update(100)")).toMatchObject([
    { data: { "text/plain": "100" }, metadata: { display_id: "bar" } },
    { text: "x\n" },
  ]);
  const edits = [];
  await python.run("bar.update(5)", { onOutput: (output) => edits.push(output) });
  expect(edits).toMatchObject([{ output_type: "update_display_data", display_id: "bar", data: { "text/plain": "5" } }]);
});

test.each([
  ["HTML('<i>x</i>')", "text/html", "<i>x</i>"],
  ["Markdown(filename='note.md')", "text/markdown", "# é\n"],
  ["Latex('$a$')", "text/latex", "$a$"],
  ["Math('a^2')", "text/latex", "$\\displaystyle a^2$"],
  ["JSON({'a': [1]})", "application/json", { a: [1] }],
  ["SVG('<svg/>')", "image/svg+xml", "<svg/>"],
  ["Image('dot.png', width=9)", "image/png", PNG],
  ["Image(open('dot.png', 'rb').read())", "image/png", PNG],
  ["Code('x = 1', language='python')", "text/markdown", "```python\nx = 1\n```"],
  ["display_html('<hr>', raw=True)", "text/html", "<hr>"],
  ["Image(url='https://example.invalid/a.png')", "text/plain", expect.stringContaining("makes no requests")],
  ["Javascript('alert(1)')", "application/javascript", "alert(1)"],
  ["IFrame('a.html', 9, 9)", "text/plain", expect.stringContaining("IFrame is unavailable")],
  [
    "Audio([0, 0.5, -0.25], rate=8000)",
    "text/html",
    expect.stringMatching(/^<audio .*base64,UklGR.*ZGF0YQYAAAAAAP9\/AMA=/),
  ],
])("IPython.display's %s", async (code, mimeType, expected) => {
  await sandbox.files().write("note.md", "\ufeff# é\r\n");
  await sandbox.files().write(
    "dot.png",
    Uint8Array.from(atob(PNG), (it) => it.charCodeAt(0)),
  );
  const [data] = await dataOf(`from IPython.display import *\n${code}`);
  expect(data[mimeType]).toEqual(expected);
});

test("%%html shows its cell", async () => {
  expect(await dataOf("%%html\n<p>100%</p>")).toMatchObject([{ "text/html": "<p>100%</p>" }]);
});

test("the stand-in has IPython's older paths, and says what it lacks", async () => {
  expect(await evaluate(python, "import sandtab\nfrom IPython.core.display import HTML\nHTML is sandtab.HTML")).toBe(
    "True",
  );
  expect((await python.run("import IPython.core.magic")).error.message).toContain("%pip install ipython");
});

test("a probe for widgets finds none until they are installed", async () => {
  expect(await evaluate(python, "import importlib.util\nimportlib.util.find_spec('ipywidgets') is None")).toBe("True");
});

test("call passes JSON both ways, and raises what goes wrong", async () => {
  expect(await evaluate(python, "from sandtab import call\nawait call('echo', {'q': ['é', 1.5, None]})")).toBe(
    "{'got': {'q': ['é', 1.5, None]}}",
  );
  expect((await python.run("await call('fail')")).error.message).toContain("no such row");
  expect((await python.run("await call('other')")).error.message).toContain("other");
  expect((await python.run("await call('echo', {1})")).error.message).toBe(
    "The argument of echo is not JSON: it holds a value of type set",
  );
});
