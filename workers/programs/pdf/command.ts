// What poppler's programs have in common: options that are whole words after one dash, and a range of pages.

import { Failure, unavailable } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { openNamed, readAll } from "../common/input.js";
import { quote } from "../common/operands.js";
import { openDocument, type PdfDocument } from "./document.js";

/** Poppler's status for any trouble other than with a file. */
export const OTHER_ERROR = 99;
const COMMON = "-f= -l= -opw= -upw= -q";

export class Command {
  readonly operands: string[] = [];
  readonly #given = new Map<string, string>();

  /** `syntax` lists the options, with "=" after those that take a value. */
  constructor(
    private readonly process: Process,
    syntax: string,
  ) {
    const known = `${COMMON} ${syntax}`.trim().split(/\s+/);
    const words = [...process.args];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      if (word === "--") this.operands.push(...words.splice(0));
      else if (!/^-./s.test(word)) this.operands.push(word);
      else if (known.includes(word)) this.#given.set(word, "");
      else if (!known.includes(`${word}=`)) throw answerOrRefusal(word, known);
      else if (words.length > 0) this.#given.set(word, words.shift() as string);
      else throw new Failure(`option ${word} requires an argument`, OTHER_ERROR);
    }
  }

  has(option: string): boolean {
    return this.#given.has(option);
  }

  text(option: string): string | undefined {
    return this.#given.get(option);
  }

  number(option: string, shape = /^[-+]?\d+$/): number | undefined {
    const text = this.text(option);
    if (text === undefined || shape.test(text)) return text === undefined ? text : Number(text);
    throw new Failure(`invalid value ${quote(text)} for ${option}`, OTHER_ERROR);
  }

  /** Opens the first operand. */
  async open(): Promise<{ document: PdfDocument; size: number }> {
    const bytes = await readAll(await openNamed(this.process, this.operands[0] ?? "-", 1));
    return { document: await openDocument(bytes, this.text("-upw") ?? this.text("-opw")), size: bytes.length };
  }

  pagesOf({ pageCount }: PdfDocument): number[] {
    const first = Math.max(1, this.number("-f") ?? 1);
    const asked = this.number("-l") ?? 0;
    const last = asked < 1 ? pageCount : Math.min(asked, pageCount);
    if (first <= last) return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    const message = `Wrong page range given: the first page (${first}) can not be after the last page (${last}).`;
    throw new Failure(message, OTHER_ERROR);
  }
}

function answerOrRefusal(option: string, known: string[]): Failure {
  if (option === "-v") return new Failure("This is Sandtab's own version of the program, on PDFium.", 0);
  if (!["-h", "-help", "--help", "-?"].includes(option)) return unavailable(`option ${option}`);
  const lines = known.map((it) => it.replace("=", " VALUE"));
  return new Failure(["These options are available in Sandtab:", ...lines].join("\n  "), 0);
}
