// Choosing, sorting and formatting refs, for branch, tag and for-each-ref.

import { unavailable } from "../../../system/errors.js";
import type { CommandLine } from "../../common/options.js";
import { comparePaths } from "../paths.js";
import type { Repository } from "../repository.js";
import { readTag, subjectOf } from "../store/commits.js";
import { BRANCHES, shortName } from "../store/refs.js";
import { showMoment } from "./dates.js";
import { mustResolve, peel } from "./revisions.js";
import { upstreamOf } from "./upstream.js";
import { isAncestor, reachable } from "./walk.js";

export const LIST_SYNTAX = {
  merged: "--merged=",
  noMerged: "--no-merged=",
  contains: "--contains=",
  pointsAt: "--points-at=",
  sort: "--sort=",
  format: "--format=",
};

export type Ref = [name: string, id: string];

/** At the end of a command line, these options stand for HEAD. */
export const withDefaultCommit = (args: string[]): string[] =>
  /^--(merged|no-merged|contains|points-at)$/.test(args.at(-1) ?? "") ? [...args, "HEAD"] : args;

export const filtersRefs = (line: CommandLine<string>): boolean =>
  line.last("merged", "noMerged", "contains", "pointsAt") !== undefined;

async function fieldOf(repository: Repository, [name, id]: Ref, atom: string): Promise<string> {
  const [field = "", style] = atom.split(/:(.*)/s);
  const refText = (ref = "") => (style === "short" ? shortName(ref) : ref);
  const isPlain = style === undefined || style === "short";
  if (field === "refname" && isPlain) return refText(name);
  if (field === "upstream" && isPlain) return refText(upstreamOf(repository, name.replace(BRANCHES, "")));
  if (field === "objectname" && isPlain) return style ? repository.short(id) : id;
  if (atom === "HEAD") return (await repository.refs.follow("HEAD")).name === name ? "*" : " ";
  const { type, bytes } = await repository.objects.read(id);
  if (atom === "objecttype") return type;
  const [commit, tag] = [
    type === "commit" ? await repository.commit(id) : undefined,
    type === "tag" ? readTag(bytes) : undefined,
  ];
  if (atom === "subject" || atom === "contents:subject") return subjectOf(commit ?? tag ?? { message: "" });
  const [, role, part] = /^(author|committer|tagger|creator)(name|date)$/.exec(field) ?? [];
  if (!role || (part === "name" && style)) throw unavailable(`the field %(${atom})`);
  const people = { ...commit, tagger: tag?.tagger, creator: commit?.committer ?? tag?.tagger };
  const who = people[role as "author" | "committer" | "tagger" | "creator"];
  if (!who) return "";
  return part === "name" ? who.name : showMoment(who, style ?? "default", repository.process.env);
}

export async function formatRef(repository: Repository, ref: Ref, format: string): Promise<string> {
  let text = "";
  for (const [all, atom, hex] of format.matchAll(/%\(([^)]*)\)|%([\da-f]{2})|%%|[^%]+|%/gi)) {
    if (atom !== undefined) text += await fieldOf(repository, ref, atom);
    else text += hex ? String.fromCharCode(Number.parseInt(hex, 16)) : all.replace("%%", "%");
  }
  return text;
}

async function sorted(repository: Repository, refs: Ref[], given: string): Promise<Ref[]> {
  const [, minus, version, atom = ""] = /^(-?)(v:|version:)?(.*)$/s.exec(given) ?? [];
  const isDate = atom.endsWith("date");
  const keys = new Map<Ref, string>();
  for (const ref of refs) {
    const key = await fieldOf(repository, ref, isDate ? `${atom}:unix` : atom);
    keys.set(ref, version || isDate ? key.replace(/\d+/g, (digits) => digits.padStart(20, "0")) : key);
  }
  return refs.sort((a, b) => (minus ? -1 : 1) * comparePaths(keys.get(a) ?? "", keys.get(b) ?? ""));
}

export async function selectRefs(repository: Repository, refs: Ref[], line: CommandLine<string>): Promise<Ref[]> {
  const commitsOf = (option: string) =>
    Promise.all(line.values(option).map((it) => mustResolve(repository, it, "commit")));
  const [merged, unwanted] = [
    await reachable(repository, await commitsOf("merged")),
    await reachable(repository, await commitsOf("noMerged")),
  ];
  const held = await commitsOf("contains");
  const targets = await Promise.all(line.values("pointsAt").map((it) => mustResolve(repository, it)));
  async function passes([, id]: Ref): Promise<boolean> {
    const commit = await peel(repository, id, "commit");
    if (!commit || unwanted.has(commit) || (line.has("merged") && !merged.has(commit))) return false;
    if (targets.length > 0 && !targets.includes(id) && !targets.includes(commit)) return false;
    for (const ancestor of held) if (await isAncestor(repository, ancestor, commit)) return true;
    return held.length === 0;
  }
  let chosen: Ref[] = [];
  for (const ref of refs) if (!filtersRefs(line) || (await passes(ref))) chosen.push(ref);
  for (const key of line.values("sort")) chosen = await sorted(repository, chosen, key);
  return chosen;
}
