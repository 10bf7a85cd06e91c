import validRange from "semver/ranges/valid.js";
import { SandboxError } from "../../protocol/errors.js";

/** A package, and which of its versions will do. */
export interface Spec {
  name: string;
  /** A range or a tag such as "next". Empty for a bare name. */
  range: string;
  /** The sha256 that its tarball must have. */
  sha256?: string;
}

const NAME = String.raw`(?:@[a-z\d~-][\w.~-]*/)?[a-z\d][\w.~-]*`;
const SPEC = new RegExp(`^(?:npm:)?(${NAME})(?:(?:@|==)(.*?))?(?: --hash=sha256:([\\da-f]{64}))?$`, "i");
const MAX_SPEC_CHARS = 300;

/** Reads "zod", "npm:zod@^4", or the line that `pinRequirement` gives. */
export function parseSpec(text: string): Spec {
  const [, name, range = "", sha256] = (text.length <= MAX_SPEC_CHARS && SPEC.exec(text)) || [];
  if (name && (validRange(range, { loose: true }) !== null || /^[a-z][\w.-]*$/i.test(range)))
    return { name, range, sha256 };
  const shown = JSON.stringify(text.slice(0, MAX_SPEC_CHARS));
  const advice =
    'Give a name from the registry, such as "zod" or "zod@^4": URLs, paths and git repositories are not fetched';
  throw new SandboxError("PACKAGE_UNAVAILABLE", `${shown} does not name an npm package. ${advice}.`);
}

/** An entry of `dependencies`, which may be an alias such as "npm:other@1". */
export function parseDependency(name: string, range: string): Spec {
  return parseSpec(range.startsWith("npm:") ? range : `${name}@${range}`);
}

export function keyOf({ name, range }: Spec): string {
  return range ? `${name}@${range}` : name;
}
