// Poppler's programs for PDF files, on PDFium, the engine that Chromium shows them with.

import { isFailure, unavailable } from "../../system/errors.js";
import type { Process, Program } from "../../system/process.js";
import { encode } from "../../system/text.js";
import { parseDate } from "../common/dates/parse.js";
import { strftime } from "../common/dates/strftime.js";
import { UTC, zoneOf } from "../common/dates/zones.js";
import { openNamed } from "../common/input.js";
import { checkOperands } from "../common/operands.js";
import { Command, OTHER_ERROR } from "./command.js";
import type { Page } from "./document.js";
import { pdftoppm } from "./pdftoppm.js";
import { textOf } from "./text.js";

const LINE_ENDS: Record<string, string> = { unix: "\n", dos: "\r\n", mac: "\r" };
const PDF_DATE = /^(?:D:)?(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(?:([-+]\d\d)'?(\d\d)?)?/;

async function pdftotext(process: Process): Promise<number> {
  const command = new Command(process, "-layout -raw -nopgbrk -enc= -eol=");
  checkOperands(command.operands, 1, 2);
  const [encoding = "UTF-8", eol = "unix"] = [command.text("-enc"), command.text("-eol")];
  if (encoding !== "UTF-8") throw unavailable(`-enc ${encoding}`);
  if (!Object.hasOwn(LINE_ENDS, eol)) throw unavailable(`-eol ${eol}`);
  const [input = "", name = input === "-" ? input : `${input.replace(/\.(pdf|PDF)$/, "")}.txt`] = command.operands;
  const { document } = await command.open();
  const pages = command.pagesOf(document);
  const output = name === "-" ? process.duplicate(process.stdout) : await openNamed(process, name, 2, "w");
  const mode = command.has("-raw") ? "raw" : command.has("-layout") ? "layout" : "reading";
  for (const number of pages) {
    const text = document.withPage(number, "media", (it) => textOf(it.glyphs(), mode));
    const lines = text.toWellFormed().replaceAll("\n", LINE_ENDS[eol] as string);
    await output.write(encode(command.has("-nopgbrk") ? lines : `${lines}\f`));
    if (process.mustPause()) await process.pause();
  }
  await output.close();
  return 0;
}

async function pdfinfo(process: Process): Promise<number> {
  const command = new Command(process, "");
  checkOperands(command.operands, 1, 1);
  const { document, size } = await command.open();
  const { version, isTagged, form, isEncrypted } = document.facts;
  const isRange = command.has("-l");
  const pages = command.pagesOf(document).slice(0, isRange ? undefined : 1);

  function dateOf(name: string): string {
    const [, year, month, day, hour, minute, second, hours = "+00", minutes = "00"] =
      PDF_DATE.exec(document.info(name)) ?? [];
    const instant = parseDate(`${year}-${month}-${day}T${hour}:${minute}:${second}${hours}:${minutes}`, UTC);
    return instant ? strftime("%a %b %e %T %Y %Z", instant, zoneOf(process.env.TZ)) : document.info(name);
  }

  const rows = [
    ...["Title", "Subject", "Keywords", "Author", "Creator", "Producer"].map((name) => [name, document.info(name)]),
    ...["CreationDate", "ModDate"].map((name) => [name, dateOf(name)]),
    ["Tagged", isTagged ? "yes" : "no"],
    ["Form", form],
    ["Pages", document.pageCount],
    ["Encrypted", isEncrypted ? "yes" : "no"],
    ...pages.flatMap((number) => {
      const label = isRange ? `Page ${String(number).padStart(4)}` : "Page";
      return document.withPage(number, "crop", (page) => [
        [`${label} size`, sizeOf(page)],
        [`${label} rot`, page.rotation],
      ]);
    }),
    ["File size", `${size} bytes`],
    ["PDF version", version],
  ];
  const lines = rows.filter(([, value]) => value !== "").map(([name, value]) => `${`${name}:`.padEnd(17)}${value}\n`);
  await process.print(lines.join("").toWellFormed());
  return 0;
}

/** Before the page is turned, and with the name of its paper. */
function sizeOf({ width, height, rotation }: Page): string {
  const sides = rotation % 180 ? [height, width] : [width, height];
  const isPaper = (short: number, long: number) =>
    Math.abs(Math.min(...sides) - short) < 1 && Math.abs(Math.max(...sides) - long) < 1;
  const series = [0, 1, 2, 3, 4, 5, 6].find((it) => isPaper(2383.94 / Math.SQRT2 ** it, 3370.39 / Math.SQRT2 ** it));
  const paper = isPaper(612, 792) ? " (letter)" : series === undefined ? "" : ` (A${series})`;
  return `${sides.map((it) => Number(it.toPrecision(6))).join(" x ")} pts${paper}`;
}

/** With -q a failure has only its status. A refusal, whose status is 2, is never silent. */
function withQuiet(program: Program): Program {
  return (process) =>
    program(process).catch((error) => {
      if (process.args.includes("-q") && isFailure(error) && [1, OTHER_ERROR].includes(error.status))
        return error.status;
      throw error;
    });
}

export const programs: Record<string, Program> = {
  pdfinfo,
  pdftoppm: withQuiet(pdftoppm),
  pdftotext: withQuiet(pdftotext),
};
