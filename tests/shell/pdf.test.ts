import { crc32, inflateSync } from "node:zlib";
import fc from "fast-check";
import { decode as decodeJpeg } from "jpeg-js";
import { expect, test } from "vitest";
import { encode } from "../../workers/system/text.js";
import { pdfOf } from "../support/pdf.js";
import { expectSame, generated, ours, theirs } from "./compare.js";

const word = fc.constantFrom("the", "Müller", "12 €", "(net)", "well-known", "revenue", "an", "4,590.00", "Total:");
const line = fc.array(word, { minLength: 2, maxLength: 4 }).map((words) => words.join(" "));

/** Paragraphs down from `y`, in one column. */
const column = (x) =>
  fc
    .array(fc.record({ lines: fc.array(line, { minLength: 1, maxLength: 4 }), gap: fc.constantFrom(9, 45) }), {
      minLength: 1,
      maxLength: 4,
    })
    .map((paragraphs) => {
      let y = 700;
      return paragraphs.flatMap(({ lines, gap }) => {
        y -= gap;
        return lines.map((text) => {
          y -= 12;
          return [x, y, 10, text];
        });
      });
    });

const TITLE = [72, 720, 18, "A title that is wide enough to span both columns"];
const prose = column(72).map((texts) => ({ texts: [TITLE, ...texts] }));
const table = fc.array(fc.array(word, { minLength: 3, maxLength: 3 }), { minLength: 2, maxLength: 6 }).map((rows) => ({
  texts: rows.flatMap((row, y) => row.map((text, x) => [72 + 120 * x, 700 - 20 * y, 10, text])),
}));
const withPdf = (pages) => ({ files: { "a.pdf": pdfOf(pages) } });

test("pdftotext gives poppler's text for prose, and for tables as they are laid out or drawn", async () => {
  const options = fc.subarray(["-f 2", "-l 2", "-nopgbrk", "-eol dos", "-enc UTF-8", "-q"]);
  const operands = fc.constantFrom("a.pdf", "a.pdf -", "a.pdf out", "- - < a.pdf");
  const kinds = fc.constantFrom(["", prose], ["-raw", prose], ["-layout", prose], ["-layout", table], ["-raw", table]);
  const cases = kinds.chain(([mode, page]) =>
    fc.tuple(fc.constant(mode), fc.array(page, { minLength: 1, maxLength: 3 })),
  );
  await fc.assert(
    fc.asyncProperty(cases, options, operands, ([mode, pages], given, files) =>
      expectSame(`pdftotext ${mode} ${given.join(" ")} ${files}`, withPdf(pages)),
    ),
    generated(40),
  );
});

test("it reads one column after the other, and a table row by row", async () => {
  const lines = (x, name) => [0, 1, 2].map((n) => [x, 680 - 12 * n, 10, `${name} column, line ${n} of a split-`]);
  await expectSame("pdftotext a.pdf -", withPdf([{ texts: [...lines(320, "right"), ...lines(72, "left"), TITLE] }]));
  const [cells] = fc.sample(table, { numRuns: 1, seed: 1 });
  const { stdout } = await ours("pdftotext a.pdf -", withPdf([{ texts: cells.texts.toReversed() }]));
  expect(stdout.trim().split(/\n+/)).toEqual(cells.texts.map((it) => it[3]));
});

test.for([
  [
    "off the page",
    {
      texts: [
        [72, 700, 10, "seen"],
        [72, -50, 10, "unseen"],
      ],
    },
  ],
  [
    "scaled",
    {
      drawing: "10 0 0 10 0 0 cm",
      texts: [
        [7, 70, 1, "one two"],
        [7, 68.8, 1, "three"],
      ],
    },
  ],
  [
    "turned",
    {
      entries: "/Rotate 90",
      drawing: "0 1 -1 0 612 0 cm",
      texts: [
        [72, 500, 10, "one two"],
        [72, 488, 10, "three"],
      ],
    },
  ],
  [
    "cropped",
    {
      entries: "/CropBox [0 400 612 792]",
      texts: [
        [72, 700, 10, "in"],
        [72, 100, 10, "out"],
      ],
    },
  ],
  ["absent", {}],
])("text that is %s", async ([, page]) => {
  await expectSame("pdftotext a.pdf -; pdftotext -layout a.pdf -", withPdf([page]));
});

const SHAPES = "1 0 0 rg 10 10 80 40 re f 0 0 1 rg 60 100 30 90 re f 0 g";
const drawnPages = [
  { size: [144, 216], drawing: SHAPES, texts: [[10, 70, 14, "Müller 12 €"]] },
  { size: [595.276, 841.89], drawing: SHAPES, entries: "/CropBox [0 0 144 288]" },
  { size: [144, 216], drawing: SHAPES, entries: "/Rotate 90" },
  ...Array(7).fill({ size: [100, 100] }),
];

/** The size and the pixels of a file in any of pdftoppm's formats. A PNG's checksums are checked too. */
function pictureOf(text) {
  const bytes = Buffer.from(encode(text));
  if (bytes[0] === 0xff) return decodeJpeg(bytes, { formatAsRGBA: false });
  const [head, width, height] = /^P[56]\n(\d+) (\d+)\n255\n/.exec(text) ?? [];
  if (head) return { width: Number(width), height: Number(height), data: bytes.subarray(head.length) };
  const packed = [];
  for (let at = 8; at < bytes.length; at += bytes.readUInt32BE(at) + 12) {
    const body = bytes.subarray(at + 4, at + 8 + bytes.readUInt32BE(at));
    expect(crc32(body)).toBe(bytes.readUInt32BE(at + 4 + body.length));
    if (body.toString("latin1", 0, 4) === "IDAT") packed.push(body.subarray(4));
  }
  // Poppler filters its rows, so only their length can be compared.
  return {
    width: bytes.readUInt32BE(16),
    height: bytes.readUInt32BE(20),
    rows: inflateSync(Buffer.concat(packed)).length,
  };
}

test("pdftoppm writes poppler's files, of the same size and nearly the same pixels", async () => {
  const options = fc.tuple(
    fc.constantFrom("-l 3", "-f 2 -l 2", "-f 3 -singlefile", "-l 4 -o", "-l 4 -e", "-f 10 -sep _"),
    fc.constantFrom("-r 72", "-r 50.5", "-rx 36 -ry 36", "-scale-to 216", "-scale-to-x 288 -scale-to-y -1"),
    fc.constantFrom("", "-gray", "-png", "-jpeg", "-jpeg -jpegopt quality=90"),
    fc.constantFrom("", "-cropbox", "-x 5 -y 9 -W 60 -H 64"),
  );
  await fc.assert(
    fc.asyncProperty(options, async (given) => {
      const command = `pdftoppm ${given.join(" ")} a.pdf p && rm a.pdf`;
      const [wanted, found] = [await theirs(command, withPdf(drawnPages)), await ours(command, withPdf(drawnPages))];
      expect([found.stderr, Object.keys(found.files)]).toEqual(["", Object.keys(wanted.files)]);
      for (const [name, text] of Object.entries(wanted.files)) {
        const [{ data: a = [], width, height, rows }, { data: b = [], ...size }] = [text, found.files[name]].map(
          pictureOf,
        );
        expect({ rows, ...size }, name).toMatchObject({ width, height, rows });
        expect(b.length).toBe(a.length);
        const distance = a.reduce((sum, byte, at) => sum + Math.abs(byte - b[at]), 0);
        expect(distance / (a.length || 1), name).toBeLessThan(6);
      }
    }),
    generated(25),
  );
});

test("each line of pdfinfo is poppler's", async () => {
  for (const command of ["pdfinfo a.pdf", "TZ=Asia/Tokyo pdfinfo -f 2 -l 3 a.pdf", "pdfinfo - < a.pdf"]) {
    const files = withPdf([{}, { size: [595.276, 841.89] }, ...drawnPages.slice(2)]);
    const lines = async (side) => (await side(`${command} | grep -v 'File size'`, files)).stdout.split("\n");
    const found = await lines(ours);
    expect((await lines(theirs)).filter((it) => found.includes(it))).toEqual(found);
    expect(found).toContain("Pages:           10");
  }
});

test.for([
  "pdftotext missing.pdf",
  "echo no > b.pdf; pdftotext b.pdf",
  ": > b.pdf; pdftoppm b.pdf p",
  "pdftoppm -f 2 a.pdf p",
  "pdftoppm a.pdf no/such/p",
  "pdftoppm -r x a.pdf p",
])("%s fails as poppler's does", (command) => expectSame(command, withPdf([{}])));

test.for([
  ["pdftotext -bbox a.pdf", "option -bbox is not available"],
  ["pdftoppm -tiff a.pdf p", "option -tiff is not available"],
  ["pdftoppm -r 9000 a.pdf p", "over the limit"],
  ["pdftoppm -r 9 a.pdf p", "font that is not embedded"],
])("%s says: %s", async ([command, message]) => {
  const { stderr } = await ours(command, withPdf([{ drawing: "BT /F2 12 Tf 72 700 Td <4e2d6587> Tj ET" }]));
  expect(stderr).toContain(message);
});
