import { afterAll, expect, inject, test } from "vitest";
import { realPackages, testIndex } from "../support/package-index.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const origin = inject("outsideOrigin");
const sandbox = await openSandbox({ ...realPackages(), maxNetwork: "*" }, afterAll);
const python = await sandbox.createContext({ name: "libraries" });

/** Runs code that must say nothing on stderr, and gives the MIME types of its outputs. */
async function typesOf(code) {
  const { success, stderr, outputs } = await python.run(code);
  expect({ success, stderr }).toEqual({ success: true, stderr: "" });
  return outputs.flatMap(({ data = {} }) => Object.keys(data));
}

test("pandas fetches what it needs for spreadsheets and Markdown as it needs it", async () => {
  const code = `import pandas as pd
stock = pd.DataFrame({"fruit": ["fig", "plum"], "kg": [2.5, 4.0]})
stock.to_excel("stock.xlsx", index=False)
pd.read_excel("stock.xlsx").equals(stock), stock.to_markdown(index=False).splitlines()[2]`;
  expect(await evaluate(python, code)).toBe("(True, '| fig     |  2.5 |')");
  expect((await python.info()).pins.map(({ name }) => name)).toEqual(expect.arrayContaining(["openpyxl", "tabulate"]));
});

test.for([
  ["Plotly Express", "import plotly.express as px\npx.bar(x=['a'], y=[1]).data[0].type", "'bar'"],
  [
    "Plotly's figure factory",
    "from plotly.figure_factory import create_quiver as f\nlen(f([0], [0], [1], [1]).data)",
    "1",
  ],
  [
    "A picture in a workbook",
    `import base64, io\nfrom openpyxl.drawing.image import Image
Image(io.BytesIO(base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="))).width`,
    "1",
  ],
  ["k-means", "from sklearn.cluster import KMeans\nlen(KMeans(2).fit([[0], [1], [9]]).cluster_centers_)", "2"],
])("%s works as the first cell of a context, with no warning", async ([, code, result]) => {
  await using fresh = await sandbox.createContext({ name: "fresh" });
  expect(await fresh.run(code)).toMatchObject({ result, stderr: "" });
});

test("a module whose project has another name imports, over a compiled package of the lock", async () => {
  const code = "import docx\nletter = docx.Document()\nletter.add_paragraph('Dear all').text";
  expect(await evaluate(python, code)).toBe("'Dear all'");
});

test("tqdm, rich and sympy act as in a notebook", async () => {
  const bar = await python.run("from tqdm import trange\nlen([n for n in trange(7)])");
  expect(bar).toMatchObject({ result: "7", stderr: expect.stringContaining("7/7") });
  expect(bar.stderr).not.toContain("Warning");
  expect(await typesOf("import rich, rich.markdown\nrich.print(rich.markdown.Markdown('# Menu'))")).toContain(
    "text/html",
  );
  expect(await typesOf("import sympy\n[sympy.sqrt(3)]")).toEqual(["text/plain"]);
  expect(await typesOf("sympy.init_printing()\n{sympy.Symbol('y'): (1, sympy.sqrt(3))}")).toContain("text/latex");
  expect(await typesOf("['words', sympy.pi]")).toEqual(["text/plain"]);
});

test("pytest runs a file of the workspace", async () => {
  await python.files.write(
    "test_area.py",
    "def test_square():\n    assert 3 * 3 == 9\ndef test_off():\n    assert 2 * 2 == 5\n",
  );
  const run = await python.run("import pytest\nint(pytest.main(['-q', 'test_area.py']))");
  expect(run, run.stderr).toMatchObject({ result: "1", stdout: expect.stringMatching(/1 failed.*1 passed/) });
  expect((await python.run("print('still here')")).stdout).toBe("still here\n");
});

test("Chinese, Japanese and Korean draw, and matplotlib_inline chooses the format", async () => {
  await typesOf("import matplotlib.pyplot as plt\nplt.title('Sales');");
  expect((await python.run("%pip freeze")).stdout).not.toContain("font-");
  // matplotlib warns of each glyph that it lacks.
  const titled = `plt.rcParams["font.sans-serif"] = ["SimHei"]
plt.title("销售额 銷售 売上グラフ"); plt.xlabel("월별 매출"); plt.savefig("sales.pdf")`;
  expect(await typesOf(titled)).toContain("image/png");
  const svg =
    "from matplotlib_inline import backend_inline\nbackend_inline.set_matplotlib_formats('svg')\nplt.title('月');";
  expect(await typesOf(svg)).toContain("image/svg+xml");
});

test("pandas, requests and httpx read an allowed origin, and name the cause of a refusal", async () => {
  await using online = await sandbox.createContext({ name: "online", network: [origin] });
  const code = `import httpx, pandas as pd, requests
base = "${origin}/http/"
async with httpx.AsyncClient() as client:
    later = await client.get(base + "rain.csv")
[
    pd.read_csv(base + "rain.csv").city[0],
    requests.post(base + "echo", json=[1]).json(),
    requests.get(base + "absent").status_code,
    httpx.put(base + "echo", content="x", headers={"X-Token": "t"}).json(),
    later.text.split()[1],
]`;
  expect(await evaluate(online, code)).toBe("['Ås', ['POST', None, '[1]'], 404, ['PUT', 't', 'x'], 'Ås,785']");
  for (const library of ["requests", "httpx"]) {
    expect((await online.run(`${library}.get(base + "closed")`)).error.message).toMatch(/refuses by CORS/);
    expect((await python.run(`import ${library}\n${library}.get("${origin}")`)).error.message).toMatch(
      /policy refuses/,
    );
  }
});

test("micropip heeds constraints, given to the call or set beforehand", async () => {
  await using other = await sandbox.createContext({ name: "constrained" });
  await evaluate(other, "import micropip");
  for (const code of [
    `await micropip.install("tabulate", constraints=["tabulate<0.1"])`,
    `micropip.set_constraints(["tabulate<0.1"])\nawait micropip.install("tabulate")`,
  ]) {
    expect((await other.run(code)).error.message).toContain("<0.1");
  }
  await evaluate(other, `await micropip.install("tabulate", constraints=["tabulate>0.1", "mdurl==0.1.2"])`);
  expect((await other.info()).pins.map(({ name }) => name)).toEqual(["tabulate"]);
});

test("micropip installs through the page, again after an uninstall, and from no index of its own", async () => {
  const own = testIndex();
  await using other = await sandbox.createContext({ name: "micropip", network: [new URL(own.url).origin] });
  const code = `import micropip
await micropip.install("tabulate")
micropip.uninstall("tabulate")
await micropip.install(["tabulate>=0.9"])
import tabulate
tabulate.__name__`;
  expect(await evaluate(other, code)).toBe("'tabulate'");
  expect((await other.info()).pins.map(({ name }) => name)).toEqual(["tabulate"]);
  const { error } = await other.run(`await micropip.install("legacy", index_urls="${own.url}")`);
  expect(error.message).toMatch(/Only the page chooses an index, with the option indexes\.pypi/);
  expect(await own.requests()).toEqual([]);
});
