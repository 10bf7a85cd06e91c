// What a model gets when it looks at a path: lines, a listing, a picture or a PDF's pages.

import type { Context, ToolCallOptions } from "../../protocol/api.js";
import type { Picture } from "../../protocol/pictures.js";
import { MODEL_TEXT_CHARS } from "../model-output.js";
import { fitPicture } from "../pictures.js";
import { MAX_LINE_CHARS, numbered } from "./lines.js";
import { viewPdf } from "./pdf.js";
import type { Place } from "./place.js";
import type { EditorFiles } from "./scratch-files.js";
import { type Encoding, encodingOf, MAX_EDIT_BYTES, refusal } from "./text-file.js";

/** Of a file that is too large to edit, this much decides the encoding. */
const SAMPLE_BYTES = 2 ** 20;
const MOST_LISTED = 300;
/** Gemini's, the most that any provider takes. */
const LONGEST_SIDE = 3072;
/** How PNG, JPEG, GIF, WebP and BMP files begin. */
const PICTURE = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4})/s;

export interface Seen {
  text: string;
  images?: Picture[];
}

/** From the first line or page to the last, which is -1 for the end. */
export type Range = [first: number, last: number];

export async function view(
  context: Context,
  { files, path, absolute }: Place,
  given: number[] = [],
  options: ToolCallOptions,
): Promise<Seen> {
  const [first = 1, last = -1] = given;
  if (![0, 2].includes(given.length) || first < 1 || (last !== -1 && last < first)) {
    throw refusal("view_range: expected [first, last], counted from 1. The last may be -1, for the end.");
  }
  const entries = await files.list(path);
  if (entries[0]?.path !== path) return { text: listing(entries, path, `${absolute}/`) };
  const file = await files.readBlob(path);
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  if (start.startsWith("%PDF-")) return viewPdf(context, absolute, [first, last], options);
  if (!PICTURE.test(start)) return { text: await viewText(file, [first, last]) };
  const picture = await fitPicture(file, LONGEST_SIDE);
  if (!picture) throw refusal("The picture is damaged, and cannot be decoded.");
  return { text: `The picture ${absolute}`, images: [picture] };
}

function listing(entries: Awaited<ReturnType<EditorFiles["list"]>>, folder: string, title: string): string {
  const names = entries
    .map(({ path, type }) => path.slice(folder ? folder.length + 1 : 0) + (type === "folder" ? "/" : ""))
    .filter((name) => /^([^/]+\/?|(?!\.|node_modules\/)[^/]+\/[^/]+\/?)$/.test(name));
  if (names.length === 0) return `The folder ${title} is empty.`;
  const outer = names.filter((name) => !/\/./s.test(name));
  const [shown, depth] = names.length > MOST_LISTED ? [outer, "one level"] : [names, "two levels"];
  const rest = shown.length > MOST_LISTED ? [`[… and ${shown.length - MOST_LISTED} more]`] : [];
  return [`${title}, ${depth} deep:`, ...shown.slice(0, MOST_LISTED), ...rest].join("\n");
}

async function viewText(file: Blob, [first, last]: Range): Promise<string> {
  if (file.size === 0) return "The file is empty.";
  const isWhole = file.size <= MAX_EDIT_BYTES;
  const encoding = encodingOf(
    new Uint8Array(await file.slice(0, isWhole ? file.size : SAMPLE_BYTES).arrayBuffer()),
    isWhole,
  );
  if (!encoding) throw refusal(`The file is binary (${file.size} bytes), and is neither a picture nor a PDF.`);
  const shown: string[] = [];
  const remarks = new Set(encoding.name ? [`[The file is in ${encoding.name}. Edits keep that.]`] : []);
  const ending = () => [...shown, ...remarks].join("\n");
  let [number, room] = [0, MODEL_TEXT_CHARS];
  for await (const lines of linesOf(file, encoding)) {
    for (const line of lines) {
      if (++number < first) continue;
      const text = numbered(line, number);
      room -= text.length + 1;
      if (room < 0) {
        remarks.add(`[The file has ${file.size} bytes. To read on, give view_range [${number}, ${last}].]`);
        return ending();
      }
      shown.push(text);
      if (line.endsWith("\r")) remarks.add("[Lines end in CRLF. Edits keep that.]");
      if (number === last) return ending();
    }
  }
  if (first > Math.max(1, number))
    throw refusal(`view_range starts at line ${first}, but the file has ${number} lines.`);
  return ending();
}

/** In batches, and with no more of a long line than can be shown, so that a file of any size takes little memory. */
async function* linesOf(file: Blob, { label }: Encoding): AsyncGenerator<string[]> {
  const decoder = new TextDecoder(label);
  let begun = "";
  for (let at = 0; at < file.size; at += SAMPLE_BYTES) {
    const end = at + SAMPLE_BYTES;
    const lines = (begun + decoder.decode(await file.slice(at, end).arrayBuffer(), { stream: end < file.size })).split(
      "\n",
    );
    begun = (lines.pop() as string).slice(0, MAX_LINE_CHARS + 1);
    yield lines;
  }
  if (begun) yield [begun];
}
