import { toolkit } from "sandtab/agents";
import { afterAll, expect, test } from "vitest";
import { realPackages } from "../support/package-index.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "documents" });
const FOLDER = "/usr/share/fonts/truetype/dejavu";

const hasFont = async (context) => (await context.run("%pip freeze")).stdout.includes("dejavu");
const stdoutOf = async (context, command) => {
  const { stdout, stderr } = await context.exec(command);
  expect(stderr).toBe("");
  return stdout;
};

test("Pillow finds DejaVu by its name, which is fetched only then", async () => {
  await evaluate(
    python,
    "from PIL import Image, ImageDraw, ImageFont\nImageDraw.Draw(Image.new('L', (9, 9))).text((0, 0), 'a')",
  );
  expect(await hasFont(python)).toBe(false);
  const code = `font = ImageFont.truetype("Deja" + "VuSans.ttf", 20)
shapes = {bytes(font.getmask(sign)) for sign in "üu€\\u4e00"}
font.getname(), len(shapes), ImageFont.truetype(font="DejaVuSerif-Bold", size=9).getname()`;
  expect(await evaluate(python, code)).toBe("(('DejaVu Sans', 'Book'), 4, ('DejaVu Serif', 'Bold'))");
  expect((await python.run("ImageFont.truetype('DejaVuSans-Absent.ttf')")).error.name).toBe("OSError");
  await python.restart();
  expect(await stdoutOf(python, `ls ${FOLDER}/*Mono.ttf`)).toBe(`${FOLDER}/DejaVuSansMono.ttf\n`);
});

test.for(["cell", "script"])("a %s that looks for the font at its path finds it", async (kind) => {
  await using fresh = await sandbox.createContext({ name: kind, language: kind === "cell" ? "python" : "javascript" });
  const code = `import os\nprint(os.path.exists("${FOLDER}/DejaVuSans-Bold.ttf"))`;
  await fresh.files.write("look.py", code);
  expect((await (kind === "cell" ? fresh.run(code) : fresh.exec("python look.py"))).stdout).toBe("True\n");
});

test("a command that looks for the fonts finds them", async () => {
  await using fresh = await sandbox.createContext({ name: "command" });
  expect(await stdoutOf(fresh, "find /usr/share/fonts -name '*Sans.ttf'")).toBe(`${FOLDER}/DejaVuSans.ttf\n`);
});

test("the libraries for documents import by name, and what they make can be read and seen", async () => {
  const make = `from fpdf import FPDF
from pptx import Presentation
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import SimpleDocTemplate, Table
pdfmetrics.registerFont(ttfonts.TTFont("Sans", "DejaVuSans.ttf"))
style = [("GRID", (0, 0), (-1, -1), 1, "black"), ("FONT", (0, 0), (-1, -1), "Sans")]
SimpleDocTemplate("table.pdf").build([Table([["Łódź", "12 €"], ["Zürich", "7 €"]], style=style)])
note = FPDF()
note.add_page()
note.add_font("Sans", "", "${FOLDER}/DejaVuSans.ttf")
note.set_font("Sans")
note.cell(text="Grüße, Ζωή")
note.output("note.pdf")
deck = Presentation()
deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Q1"
deck.save("deck.pptx")
Presentation("deck.pptx").slides[0].shapes.title.text`;
  expect(await evaluate(python, make)).toBe("'Q1'");
  const read = `import pdfplumber
page = pdfplumber.open("table.pdf").pages[0]
page.extract_table(), page.to_image(resolution=36).original.size`;
  expect(await evaluate(python, read)).toBe("([['Łódź', '12 €'], ['Zürich', '7 €']], (298, 421))");
  const versions = Object.fromEntries((await python.info()).pins.map(({ name, version }) => [name, version]));
  expect(versions).toMatchObject({ pdfplumber: "0.11.10", reportlab: "5.0.1" });

  expect(await stdoutOf(python, "pdftotext note.pdf -")).toBe("Grüße, Ζωή\n\n\f");
  expect(await stdoutOf(python, "pdftotext -layout table.pdf -")).toMatch(/^Łódź +12 €\nZürich +7 €\n/);
  const input = { command: "view", path: "/mnt/data/table.pdf" };
  const seen = await toolkit(python, { tools: ["edit"] }).call({ toolName: "edit", input });
  expect(seen).toMatchObject({ text: "The PDF has 1 page. Here is page 1.", images: [{ mime_type: "image/png" }] });
});

test("a PDF's password is asked for, and pdfminer fetches its ciphers only when they are called", async () => {
  const code = `from reportlab.pdfgen.canvas import Canvas
locked = Canvas("locked.pdf", encrypt="sesame")
locked.drawString(72, 700, "Secret")
locked.save()
pdfplumber.open("locked.pdf", password="sesame").pages[0].extract_text()`;
  expect(await evaluate(python, code)).toBe("'Secret'");
  expect((await python.exec("pdftotext locked.pdf -")).stderr).toContain("Incorrect password");
  expect(await stdoutOf(python, "pdftotext -upw sesame locked.pdf -")).toMatch(/^Secret\n/);
  // These tests' packages lack cryptography, so the attempt to fetch it is what shows.
  const { error } = await python.run("import pdfminer.pdfdocument\npdfminer.pdfdocument.algorithms.AES(bytes(16))");
  expect(error.message).toMatch(/cryptography.* is not in /s);
});
