// Git's settings. A change edits the file's text in place, so comments and layout stay.

import { fatal, refusal } from "../errors.js";

export interface Setting {
  /** In lower case, but for a subsection. */
  key: string;
  /** A name that stands alone has none, and means true. */
  value: string | undefined;
}

/** A setting or a section's heading, with its place in the text. A heading's key ends in a dot. */
interface Placed extends Setting {
  start: number;
  end: number;
}

const HEADING = /[ \t]*\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\](?:[ \t\r]*\n)?/y;
const SETTING =
  /[ \t]*([a-z][a-z\d-]*)[ \t\r]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|[^"\\\n#;]|\\[\s\S])*))?(?:[#;].*)?(?:\r?\n|$)/iy;
const NOTHING = /[ \t\r\ufeff]*(?:[#;][^\n]*)?(?:\n|$)|\ufeff/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", b: "\b", "\n": "" };

function readValue(raw: string): string {
  const unescaped = (text: string) => text.replace(/\\([\s\S])/g, (_, letter) => ESCAPES[letter] ?? letter);
  return raw.trim().replace(/"((?:[^"\\]|\\[\s\S])*)"|\\[\s\S]|\t/g, (all, quoted) => {
    return all === "\t" ? " " : unescaped(quoted ?? all);
  });
}

function scan(text: string, path: string): Placed[] {
  const found: Placed[] = [];
  let [start, section] = [0, ""];
  const match = (pattern: RegExp) => Object.assign(pattern, { lastIndex: start }).exec(text);
  while (start < text.length) {
    const [heading, setting] = [match(HEADING), match(SETTING)];
    const [all, name = "", rest] = heading ?? setting ?? match(NOTHING) ?? [];
    if (!all) throw fatal(`bad config line ${text.slice(0, start).split("\n").length} in file ${path}`);
    const end = start + all.length;
    if (heading) {
      section = `${name.toLowerCase()}.${rest === undefined ? "" : `${rest.replace(/\\(.)/g, "$1")}.`}`;
      found.push({ key: section, value: undefined, start, end });
    } else if (setting) found.push({ key: section + name.toLowerCase(), value: rest && readValue(rest), start, end });
    start = end;
  }
  return found;
}

export const readSettings = (text: string, path: string): Setting[] =>
  scan(text, path).filter(({ key }) => !key.endsWith("."));

export function normalKey(key: string): string {
  const [, section, middle = "", name] = /^([a-z\d-]+)(\.[^\n]*)?\.([a-z][a-z\d-]*)$/i.exec(key) ?? [];
  if (section && name) return `${section.toLowerCase()}${middle}.${name.toLowerCase()}`;
  throw key.includes(".") ? refusal(`invalid key: ${key}`) : refusal(`key does not contain a section: ${key}`, 2);
}

function headingOf(section: string): string {
  const [name, inner] = section.split(/\.(.*)/s);
  return inner === undefined ? `[${name}]\n` : `[${name} "${inner.replace(/["\\]/g, "\\$&")}"]\n`;
}

function lineOf(name: string, value: string): string {
  const escaped = value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  return `\t${name} = ${/^ | $|[#;\r]/.test(value) ? `"${escaped}"` : escaped}\n`;
}

const without = (text: string, parts: Placed[]) =>
  parts.reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);

/** Gives the text with a key's values replaced by this one, or removed if there is none. */
export function withSetting(text: string, given: string, value: string | undefined, keepsOthers = false): string {
  const [key, dot] = [normalKey(given), given.lastIndexOf(".")];
  const inSection = scan(text, "config").filter(
    (it) => it.key.lastIndexOf(".") === dot && it.key.startsWith(key.slice(0, dot + 1)),
  );
  const old = keepsOthers ? [] : inSection.filter((it) => it.key === key);
  if (value === undefined) {
    const isLast = inSection.every((it) => it.key === key || it.key.endsWith("."));
    return without(text, isLast && old.length > 0 ? inSection : old);
  }
  const at = old[0]?.start ?? inSection.at(-1)?.end ?? text.length;
  const [before, after] = [text.slice(0, at), without(text, old).slice(at)];
  const heading = inSection.length > 0 ? "" : headingOf(given.slice(0, dot));
  return before + (/[^\n]$/.test(before) ? "\n" : "") + heading + lineOf(given.slice(dot + 1), value) + after;
}

/** Gives the text with a section renamed, or removed if it gets no name. */
export function withSection(text: string, section: string, name?: string): string {
  const own = scan(text, "config").filter(({ key }) => key.slice(0, key.lastIndexOf(".")) === section);
  if (name === undefined) return without(text, own);
  return own
    .filter(({ key }) => key.endsWith("."))
    .reduceRight((rest, { start, end }) => rest.slice(0, start) + headingOf(name) + rest.slice(end), text);
}

export function isTrue({ key, value }: Setting): boolean {
  if (value === undefined || /^(true|yes|on|-?0*[1-9]\d*)$/i.test(value)) return true;
  if (/^(false|no|off|0*)$/i.test(value)) return false;
  throw fatal(`bad boolean config value '${value}' for '${key}'`);
}

/** The settings of every source, of which the later count more. Keys are asked for in their normal form. */
export class Config {
  constructor(readonly settings: Setting[]) {}

  get(key: string): string | undefined {
    return this.settings.findLast((it) => it.key === key)?.value;
  }

  flag(key: string, otherwise = false): boolean {
    const setting = this.settings.findLast((it) => it.key === key);
    return setting ? isTrue(setting) : otherwise;
  }
}
