import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { scratchFolder } from "../e2e/playground/support.js";
import { newProfile, serveHost } from "../support/host-page.js";
import { withFiles } from "../support/node-commands.js";
import { launchChromium } from "../support/pages.js";
import { REAL_BACKENDS } from "../support/python-projects.js";

const folder = scratchFolder();
const browser = await launchChromium();
const host = await serveHost({ "/packages/": folder });

const JOBS = {
  "import pandas as pd\ndf = pd.DataFrame({'x': [1, 2, 3], 'y': [2, 4, 6]})\ndf.to_excel('a.xlsx')\nint(pd.read_excel('a.xlsx').y.sum())":
    "12",
  "df.to_excel('b.xlsx', engine='xlsxwriter')\n'|' in df.to_markdown() and '<table' in df.style.to_html()": "True",
  "pd.Timestamp('2026-07-01', tz='UTC').tz_convert('Europe/Oslo').hour": "2",
  "from sklearn.linear_model import LinearRegression\nround(LinearRegression().fit(df[['x']], df.y).coef_[0])": "2",
  "import sympy\nstr(sympy.integrate('2*x'))": "'x**2'",
  "import seaborn, PIL.Image\nseaborn.barplot(df, x='x', y='y').figure.savefig('c.png')\nPIL.Image.open('c.png').format":
    "'PNG'",
  "import plotly.express as px\npx.bar(df, x='x', y='y').data[0].type": "'bar'",
  "import docx\nd = docx.Document()\nd.add_paragraph('é')\nd.save('d.docx')\ndocx.Document('d.docx').paragraphs[0].text":
    "'é'",
  "import pptx\np = pptx.Presentation()\np.slides.add_slide(p.slide_layouts[0])\np.save('e.pptx')\nlen(pptx.Presentation('e.pptx').slides)":
    "1",
  "from reportlab.pdfgen.canvas import Canvas\nimport pdfplumber\nc = Canvas('f.pdf')\nc.drawString(9, 9, 'one')\nc.save()\npdfplumber.open('f.pdf').pages[0].extract_text()":
    "'one'",
  "import fpdf, pypdfium2\nf = fpdf.FPDF()\nf.add_page()\nf.output('g.pdf')\nlen(pypdfium2.PdfDocument('g.pdf'))": "1",
  "import pytest, setuptools\n1.0 == pytest.approx(1)": "True",
};

test("one command vendors all that a code interpreter's jobs need, with no index afterwards", async () => {
  const from = inject("sciencePackagesUrl");
  const sources = ["--from", from, "--index", new URL("/pypi/simple/", from).href];
  const { stderr } = await promisify(execFile)(process.execPath, [
    "dist/lib/cli.js",
    "vendor",
    folder,
    "--set",
    "code-interpreter",
    ...sources,
  ]);
  expect(stderr).toBe("");
  const page = await (await newProfile(browser)).visit(host.pageUrl());
  const results = await page.evaluate(async (jobs) => {
    globalThis.context = await (await sandtab.createSandbox({ packagesUrl: "/packages/" })).createContext({
      name: "py",
    });
    const runs = await Promise.all(jobs.map((code) => context.run(code)));
    return runs.map(({ result, error }) => error?.traceback ?? result);
  }, Object.keys(JOBS));
  expect(results).toEqual(Object.values(JOBS));

  for (const backend of ["hatchling", "flit", "poetry"]) {
    const command = withFiles(REAL_BACKENDS[backend], "pip install -qe p && my-app; pip uninstall -qy my-app");
    const { stdout, stderr } = await page.evaluate((it) => context.exec(it), command);
    expect(stdout, `${backend}: ${stderr}`).toMatch(/^one\n/);
  }
}, 240_000);
