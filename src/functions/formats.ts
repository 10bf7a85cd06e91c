// The formats of JSON Schema 2020-12. The validator has most of them, and these mend or complete its table.

import { format as checks } from "@cfworker/json-schema";
import { unicodePattern } from "./patterns.js";

type Check = (text: string) => boolean;

const { uri, "uri-reference": reference, email, hostname } = checks as Record<Needed, Check>;
type Needed = "uri" | "uri-reference" | "email" | "hostname";

/** ISO 8601's. The validator's has no fractions and no gaps, which Python's and JavaScript's libraries both write. */
const DURATION = /^-?P(?=.)(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$/;

/** An international format is its plain one, with any other character wherever a letter may stand. */
const international = (check: Check, others: RegExp) => (text: string) => check(text.replace(others, "a"));
const NOT_ASCII = /[\u00a0-\u{10ffff}]/gu;
const LETTERS = /[\p{L}\p{M}\p{N}]/gu;

/** The patterns for addresses overflow their stack on a `data:` URL of megabytes, so a plain end is left off. */
const START_CHARS = 2000;
const NOT_PLAIN = /[^\w\-.~!$&'()*+,;=:@/?%]|%(?![\da-f]{2})/i;
const ofAnyLength = (check: Check) => (text: string) => {
  const start = text.slice(0, START_CHARS).replace(/%\w?$/, "");
  return check(NOT_PLAIN.test(text.slice(start.length)) ? text : start);
};

Object.assign(checks, {
  uri: ofAnyLength(uri),
  "uri-reference": ofAnyLength(reference),
  iri: international(ofAnyLength(uri), NOT_ASCII),
  "iri-reference": international(ofAnyLength(reference), NOT_ASCII),
  "idn-email": international(email, NOT_ASCII),
  "idn-hostname": international(hostname, LETTERS),
  duration: (text) => DURATION.test(text),
  regex: (text) => unicodePattern(text) !== undefined,
  // The validator's refuses localhost, and takes exponential time over some texts.
  url: (text) => URL.canParse(text),
} satisfies Record<string, Check>);

/** Any other format only describes its value. */
export function isEnforced(format: string): boolean {
  return Object.hasOwn(checks, format);
}

/** For the formats whose name does not tell a model what it got wrong. */
export const EXAMPLES: Record<string, string> = {
  date: "2026-03-01",
  time: "10:00:00Z",
  "date-time": "2026-03-01T10:00:00+01:00",
  duration: "P1DT2H",
};
