// The file that a reader hands in. Anyone may have written one, so it is checked, and all its texts stay text.

import * as z from "zod/mini";
import { say } from "../../render/words.js";

const FORMAT = "sandtab-answers";
const VERSION = 1;
const MOST_MEGABYTES = 5;
const MOST_LINES = 10_000;
const MOST_ANSWERS = 10_000;
export const MOST_NAME_CHARS = 100;
const MOST_TEXT_CHARS = 2000;

const cut = (length: number) => z.string().check(z.overwrite((text) => text.slice(0, length)));

const answerSchema = z.object({
  id: z.string(),
  label: cut(MOST_NAME_CHARS),
  /** The digest of the starting code and of all that judges an answer. */
  exercise: z.string(),
  /** A line each, so that the file can be read in any editor. */
  code: z.array(z.string()),
  verdict: z.nullable(z.object({ passed: z.boolean(), message: cut(MOST_TEXT_CHARS) })),
});

const fileSchema = z.object({
  name: cut(MOST_NAME_CHARS),
  title: cut(MOST_NAME_CHARS),
  page: z.string(),
  savedAt: z.string(),
  answers: z.array(answerSchema).check(z.maxLength(MOST_ANSWERS)),
});

export type Answer = z.infer<typeof answerSchema>;
export type Answers = z.infer<typeof fileSchema>;

/** It refuses to write a file that `readAnswers` would refuse. */
export function writeAnswers(answers: Answers): Blob {
  checkLengths(answers);
  return small(new Blob([JSON.stringify({ format: FORMAT, version: VERSION, ...answers }, null, 2), "\n"]));
}

export async function readAnswers(file: Blob): Promise<Answers> {
  const json = parse(await small(file).text());
  if (json?.format !== FORMAT) throw new Error(say("This is not a file of answers, or it was cut short."));
  if (Number(json.version) > VERSION) throw new Error(say("This file comes from a newer version of the page."));
  const { data, error } = fileSchema.safeParse(json);
  if (error) throw new Error(say("This file is damaged at {place}.", { place: error.issues[0]?.path.join(".") }));
  checkLengths(data);
  return data;
}

/** An editor is as tall as its code, so a million lines would stall the page at every visit. */
function checkLengths({ answers }: Answers): void {
  const long = answers.find(({ code }) => code.join("\n").split(/\r\n?|\n/, MOST_LINES + 1).length > MOST_LINES);
  if (long) throw new Error(say("{label} has more than {number} lines.", { label: long.label, number: MOST_LINES }));
}

function small(file: Blob): Blob {
  if (file.size <= MOST_MEGABYTES * 2 ** 20) return file;
  throw new Error(say("A file of answers can hold at most {number} MB.", { number: MOST_MEGABYTES }));
}

function parse(text: string): { format?: unknown; version?: number } | undefined {
  try {
    const json = JSON.parse(text);
    return typeof json.version === "number" ? json : undefined;
  } catch {
    return undefined;
  }
}
