import { decode, encode } from "../../../system/text.js";
import { lines } from "../errors.js";

/** Who did something, and when. */
export interface Signature {
  name: string;
  email: string;
  seconds: number;
  /** Such as +0130. */
  zone: string;
}

export interface CommitFields {
  tree: string;
  parents: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

export interface Commit extends CommitFields {
  id: string;
}

export interface Tag {
  object: string;
  name: string;
  tagger?: Signature;
  message: string;
}

export const showPerson = ({ name, email }: Signature): string => `${name} <${email}>`;
export const showSignature = (who: Signature): string => `${showPerson(who)} ${who.seconds} ${who.zone}`;

export function readSignature(text = ""): Signature {
  const [, name = "", email = "", seconds = 0, zone = "+0000"] =
    /^([^<]*)<([^>]*)>(?: +(-?\d+) +([-+]\d+))?/.exec(text) ?? [];
  return { name: name.trimEnd(), email, seconds: Number(seconds), zone };
}

function readHeaders(text: string): { values(name: string): string[]; message: string } {
  const end = `${text}\n\n`.indexOf("\n\n");
  const headers = text.slice(0, end).split("\n");
  return {
    values: (name) => headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1)),
    message: text.slice(end + 2),
  };
}

export function readCommit(id: string, bytes: Uint8Array): Commit {
  const raw = readHeaders(decode(bytes));
  const [encoding] = raw.values("encoding");
  const { values, message } = encoding ? readHeaders(decodeAs(encoding, bytes)) : raw;
  const [author, committer] = [readSignature(values("author")[0]), readSignature(values("committer")[0])];
  return { id, tree: values("tree")[0] ?? "", parents: values("parent"), author, committer, message };
}

/** As in git, text in an encoding that is not known stays as it is. */
function decodeAs(encoding: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder(encoding).decode(bytes);
  } catch {
    return decode(bytes);
  }
}

export function commitBytes({ tree, parents, author, committer, message }: CommitFields): Uint8Array {
  const people = `author ${showSignature(author)}\ncommitter ${showSignature(committer)}\n`;
  return encode(`tree ${tree}\n${lines(parents, "parent ")}${people}\n${message}`);
}

export function readTag(bytes: Uint8Array): Tag {
  const { values, message } = readHeaders(decode(bytes));
  const [[object = ""], [name = ""], [tagger]] = [values("object"), values("tag"), values("tagger")];
  return { object, name, tagger: tagger ? readSignature(tagger) : undefined, message };
}

/** Git's white space is ASCII's, without the form feed and the vertical tab. */
export function trimLine(line: string): string {
  let end = line.length;
  while (end > 0 && " \t\r\n".includes(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

/** The first paragraph as one line, and all that follows it. */
export function splitMessage(message: string): { subject: string; body: string } {
  const all = message.split("\n");
  const after = (start: number, isBlank: boolean) => {
    const found = all.findIndex((line, at) => at >= start && (trimLine(line) === "") === isBlank);
    return found < 0 ? all.length : found;
  };
  const start = after(0, false);
  const end = after(start, true);
  return { subject: all.slice(start, end).map(trimLine).join(" "), body: all.slice(after(end, false)).join("\n") };
}

export const subjectOf = ({ message }: { message: string }): string => splitMessage(message).subject;

/** Drops white space at the ends of lines, and blank lines that are doubled or at either end. */
export function tidyMessage(message: string, dropsComments = false): string {
  const kept = message.split("\n").filter((line) => !(dropsComments && line.startsWith("#")));
  const text = kept.map(trimLine).join("\n");
  return `\n\n${text}\n\n`.replace(/\n{3,}/g, "\n\n").slice(2, -1);
}
