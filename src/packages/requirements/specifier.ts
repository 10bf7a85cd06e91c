// Version specifiers (PEP 440). The library parses and orders versions. Its own `satisfies` is not used, as it differs
// from pip's on wildcards, post-releases and local versions; tests/pip compares ours with Python's `packaging`.

import { compare, explain, type Pep440Version } from "@renovatebot/pep440";

const CLAUSE = /^\s*(===|==|~=|!=|<=|>=|<|>)\s*([^\s;()]+)\s*$/;

export interface Clause {
  operator: string;
  /** Ends in ".*" for a prefix. */
  version: string;
}

/** Undefined for text that is no list of clauses. */
export function parseSpecifier(text: string): Clause[] | undefined {
  const clauses: Clause[] = [];
  for (const part of text.split(",").filter((it) => it.trim())) {
    const [, operator = "", given = ""] = part.match(CLAUSE) ?? [];
    // Wheels that are still in use say ">=3.6.*", which pip once took for ">=3.6".
    const version = /^[<>]/.test(operator) ? given.replace(/\.\*$/, "") : given;
    if (!isValid(operator, version)) return undefined;
    clauses.push({ operator, version });
  }
  return clauses;
}

/** A pre-release is judged like any version. Whether one is wanted is for the caller to say. */
export function satisfies(version: string, specifier: Clause[]): boolean {
  return specifier.every((clause) => matches(version, clause));
}

export function isPrerelease(version: string): boolean {
  return explain(version)?.is_prerelease ?? false;
}

export function namesPrerelease(specifier: Clause[]): boolean {
  return specifier.some(({ operator, version }) => operator !== "!=" && isPrerelease(version));
}

/** Whether it allows one version only, which is what it takes to get a yanked release (PEP 592). */
export function isExact(specifier: Clause[]): boolean {
  return specifier.some(({ operator, version }) => operator.startsWith("==") && !version.endsWith("*"));
}

function isValid(operator: string, version: string): boolean {
  if (operator === "===") return true;
  const isEquality = operator === "==" || operator === "!=";
  const bound = explain(version.replace(/\.\*$/, ""));
  if (!bound) return false;
  if (version.endsWith("*")) return isEquality && bound.public === bound.base_version && !bound.local;
  return (isEquality || !bound.local) && (operator !== "~=" || bound.release.length > 1);
}

function matches(text: string, { operator, version: limit }: Clause): boolean {
  if (operator === "===") return text.toLowerCase() === limit.toLowerCase();
  const version = explain(text);
  const bound = explain(limit.replace(/\.\*$/, ""));
  if (!version || !bound) return false;
  const order = compare(bound.local ? text : version.public, bound.local ? limit : bound.public);
  switch (operator) {
    case "==":
    case "!=":
      return (limit.endsWith("*") ? startsWith(version, bound, 0) : order === 0) === (operator === "==");
    case "~=":
      return order >= 0 && startsWith(version, bound, 1);
    case "<=":
      return order <= 0;
    case ">=":
      return order >= 0;
    case "<":
      // "<2" leaves out 2.0rc1 too.
      return bound.is_prerelease ? order < 0 : compare(version.public, `${bound.public}.dev0`) < 0;
    default:
      return order > 0 && !isPostReleaseOf(version, bound);
  }
}

function startsWith(version: Pep440Version, prefix: Pep440Version, dropped: number): boolean {
  const numbers = prefix.release.slice(0, prefix.release.length - dropped);
  return version.epoch === prefix.epoch && numbers.every((number, place) => (version.release[place] ?? 0) === number);
}

function isPostReleaseOf(version: Pep440Version, bound: Pep440Version): boolean {
  return version.is_postrelease && compare(version.public.replace(/\.post.*/, ""), bound.public) === 0;
}
