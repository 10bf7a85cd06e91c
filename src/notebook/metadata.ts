import { isRecord } from "../protocol/nbformat.js";
import type { Metadata } from "./model.js";

/** What nbformat has no valid place for is kept in the nearest metadata, under this key. */
const SET_ASIDE = "sandtab_unrecognized";

/** For each key that nbformat's schema constrains, whether a value fits. */
type Rules = Record<string, (value: unknown) => boolean>;

const isString = (value: unknown) => typeof value === "string";
const isAbsentOr = (value: unknown, fits: (value: unknown) => boolean) => value === undefined || fits(value);

export const notebookRules: Rules = {
  kernelspec: (value) => isRecord(value) && isString(value.name) && isString(value.display_name),
  language_info: (value) =>
    isRecord(value) &&
    isString(value.name) &&
    isAbsentOr(value.codemirror_mode, (mode) => isString(mode) || isRecord(mode)) &&
    [value.file_extension, value.mimetype, value.pygments_lexer].every((it) => isAbsentOr(it, isString)),
  orig_nbformat: (value) => Number.isSafeInteger(value) && Number(value) >= 1,
  title: isString,
  authors: Array.isArray,
};

const anyCell: Rules = {
  name: (value) => isString(value) && /^.+$/.test(value),
  tags: (value) =>
    Array.isArray(value) &&
    new Set(value).size === value.length &&
    value.every((tag) => isString(tag) && /^[^,]+$/.test(tag)),
  jupyter: isRecord,
};

export const cellRules = {
  markdown: anyCell,
  raw: { ...anyCell, format: isString },
  code: {
    ...anyCell,
    collapsed: (value) => typeof value === "boolean",
    scrolled: (value) => typeof value === "boolean" || value === "auto",
    execution: (value) => isRecord(value) && Object.values(value).every(isString),
  },
} satisfies Record<string, Rules>;

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Metadata that passes `rules`. Entries that do not are set aside, with the `strays` found beside the metadata. */
export function validMetadata(metadata: unknown, rules: Rules, strays: Metadata): Metadata {
  const entries = Object.entries(isRecord(metadata) ? metadata : {});
  const fits = ([key, value]: [string, unknown]) => !Object.hasOwn(rules, key) || rules[key]?.(value);
  const kept = Object.fromEntries(entries.filter(fits));
  const aside = [
    ...entries.filter((entry) => !fits(entry)),
    ...Object.entries(isRecord(metadata) ? strays : { ...strays, metadata }),
  ].filter(([, value]) => !isEmpty(value));
  if (aside.length === 0) return kept;
  return { ...kept, [SET_ASIDE]: { ...(isRecord(kept[SET_ASIDE]) && kept[SET_ASIDE]), ...Object.fromEntries(aside) } };
}
