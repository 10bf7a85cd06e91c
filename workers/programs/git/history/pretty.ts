// A commit's heading and message, in the formats of --pretty.

import { unavailable } from "../../../system/errors.js";
import { byteAsText } from "../../../system/text.js";
import { widthOf } from "../../common/width.js";
import { fatal, lines } from "../errors.js";
import type { Repository } from "../repository.js";
import { type Commit, type Signature, showPerson, showSignature, splitMessage, trimLine } from "../store/commits.js";
import { BRANCHES, REMOTES, STASH, shortName, TAGS } from "../store/refs.js";
import { showMoment } from "./dates.js";
import { peel } from "./revisions.js";

export interface Style {
  /** The name of one of git's own formats, or "custom". */
  name: string;
  template: string;
  /** Whether each entry ends in a newline. Otherwise one goes between them. */
  isTerminated: boolean;
  date: string;
  abbreviates?: boolean;
  decorates?: boolean;
}

/** A commit's place in a ref's log. */
export interface Mention {
  selector: string;
  message: string;
}

const NAMED = ["oneline", "short", "medium", "full", "fuller", "raw"];
const DATE_LETTERS: Record<string, string> = {
  D: "rfc",
  r: "relative",
  t: "unix",
  i: "iso",
  I: "iso-strict",
  s: "short",
};
const PLACEHOLDER =
  /%(?:([<>])\((\d+)(,trunc)?\)|([-+ ]?)(x[\da-f]{2}|[ac][neNEldDrtiIs]|g[dDs]|C(?:\([^)]*\)|red|green|blue|reset)|[HhTtPpsbBfdDn%])|([GwNSem(<>]|g[nNeE]|[ac]h))/g;

export function readStyle(format = "medium", date?: string): Style {
  if (format === "reference") return readStyle("%h (%s, %ad)", date ?? "short");
  const [, kind, template = ""] = /^(?:(t?format):)?(.*)$/s.exec(format) ?? [];
  const name = NAMED.includes(format) ? format : "custom";
  if (/^(email|mboxrd)$/.test(format)) throw unavailable(`the format ${format}`);
  if (name === "custom" && !kind && format !== "" && !format.includes("%"))
    throw fatal(`invalid --pretty format: ${format}`);
  return {
    name,
    template,
    isTerminated: name === "custom" ? kind !== "format" : name === "oneline",
    date: date ?? "default",
  };
}

function expandTabs(line: string): string {
  return line.split("\t").reduce((done, piece) => done + " ".repeat(8 - (widthOf(done) % 8)) + piece);
}

function padded(text: string, side: string, width: number, truncates: boolean): string {
  const characters = [...text];
  if (truncates && widthOf(text) > width) {
    while (characters.length > 0 && widthOf(characters.join("")) > width - 2) characters.pop();
    return `${characters.join("")}..`;
  }
  const padding = " ".repeat(Math.max(0, width - widthOf(text)));
  return side === "<" ? text + padding : padding + text;
}

export class Pretty {
  private names?: Promise<Map<string, string[]>>;

  constructor(
    private readonly repository: Repository,
    readonly style: Style,
  ) {}

  async show(commit: Commit, mention?: Mention, parents = commit.parents): Promise<string> {
    const { name, abbreviates, decorates } = this.style;
    if (name === "custom") return this.fill({ ...commit, parents }, mention);
    const { id, author, committer, message } = commit;
    const title =
      (abbreviates ? await this.repository.short(id) : id) + (decorates ? await this.value("d", commit) : "");
    if (name === "oneline")
      return `${title} ${mention ? `${mention.selector}: ${mention.message}` : splitMessage(message).subject}`;
    const people: Record<string, string[]> = {
      short: [`Author: ${showPerson(author)}`],
      medium: [`Author: ${showPerson(author)}`, `Date:   ${this.date(author)}`],
      full: [`Author: ${showPerson(author)}`, `Commit: ${showPerson(committer)}`],
      fuller: [
        `Author:     ${showPerson(author)}`,
        `AuthorDate: ${this.date(author)}`,
        `Commit:     ${showPerson(committer)}`,
        `CommitDate: ${this.date(committer)}`,
      ],
      raw: [
        `tree ${commit.tree}`,
        ...parents.map((it) => `parent ${it}`),
        `author ${showSignature(author)}`,
        `committer ${showSignature(committer)}`,
      ],
    };
    const merge =
      parents.length > 1 && name !== "raw" ? `Merge: ${await this.value("p", { ...commit, parents })}\n` : "";
    const text = message.split("\n").map(trimLine).join("\n").replace(/^\n+/, "");
    const rows = (name === "short" ? (text.split("\n\n")[0] ?? "") : text).split("\n");
    const body = lines(/^(short|raw)$/.test(name) ? rows : rows.map(expandTabs), "    ");
    return `${trimLine(`commit ${title}\n${merge}${lines(people[name] ?? [])}\n${body}`)}\n`;
  }

  date(who: Signature, style = this.style.date): string {
    return showMoment(who, style, this.repository.process.env);
  }

  private async fill(commit: Commit, mention?: Mention): Promise<string> {
    const { template } = this.style;
    let [text, used] = ["", 0];
    let fit: ((value: string) => string) | undefined;
    for (const match of template.matchAll(PLACEHOLDER)) {
      const [all, side, width, truncates, sign, code, lacking] = match;
      if (lacking) throw unavailable(`the placeholder %${lacking}`);
      text += template.slice(used, match.index);
      used = match.index + all.length;
      if (side) fit = (value) => padded(value, side, Number(width), Boolean(truncates));
      if (!code || code.startsWith("C")) continue;
      const value = await this.value(code, commit, mention);
      if (sign === "-" && value === "") text = text.replace(/\n+$/, "");
      text += (value && { "+": "\n", " ": " " }[sign as string]) ?? "";
      [text, fit] = [text + (fit?.(value) ?? value), undefined];
    }
    return text + template.slice(used);
  }

  private async value(code: string, commit: Commit, mention?: Mention): Promise<string> {
    const [first = "", second = ""] = code;
    if (first === "x") return byteAsText(Number.parseInt(code.slice(1), 16));
    if (first === "g") return (second === "s" ? mention?.message : mention?.selector) ?? "";
    if (second) {
      const who = first === "a" ? commit.author : commit.committer;
      const parts: Record<string, string> = { n: who.name, e: who.email, l: who.email.replace(/@.*/, "") };
      return parts[second.toLowerCase()] ?? this.date(who, DATE_LETTERS[second]);
    }
    const ids = { h: [commit.id], t: [commit.tree], p: commit.parents }[code.toLowerCase()];
    if (ids) return (await Promise.all(ids.map((id) => (code < "a" ? id : this.repository.short(id))))).join(" ");
    if (code === "d" || code === "D") {
      this.names ??= namesByCommit(this.repository);
      const names = (await this.names).get(commit.id)?.join(", ") ?? "";
      return names && code === "d" ? ` (${names})` : names;
    }
    const { subject, body } = splitMessage(commit.message);
    if (code === "f")
      return subject
        .replace(/[^\w.]+/g, "-")
        .replace(/\.+/g, ".")
        .replace(/^-|[-.]+$/g, "");
    return { s: subject, b: body, B: commit.message, n: "\n" }[code] ?? "%";
  }
}

async function namesByCommit(repository: Repository): Promise<Map<string, string[]>> {
  const [names, head] = [new Map<string, string[]>(), await repository.head()];
  const add = (id: string | undefined, name: string) => id && names.set(id, [name, ...(names.get(id) ?? [])]);
  for (const [ref, id] of await repository.refs.list()) {
    if (ref.startsWith(TAGS)) add(await peel(repository, id), `tag: ${shortName(ref)}`);
    else if (ref === STASH) add(id, ref);
    else if (ref.startsWith(REMOTES) || (ref.startsWith(BRANCHES) && ref !== BRANCHES + head.branch))
      add(id, shortName(ref));
  }
  add(head.id, head.branch ? `HEAD -> ${head.branch}` : "HEAD");
  for (const id of await repository.shallow()) add(id, "grafted");
  return names;
}
