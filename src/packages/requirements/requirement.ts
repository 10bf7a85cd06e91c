import { messageOf, SandboxError } from "../../protocol/errors.js";
import { normalizeName } from "../../protocol/package-name.js";
import { type Marker, parseMarker, type Target } from "./marker.js";
import { type Clause, parseSpecifier } from "./specifier.js";

/** Longer text is no requirement that anyone wrote, and the limit bounds the work of reading it. */
export const MOST_CHARS = 2000;
const NAME = "[a-z0-9](?:[\\w.-]{0,98}[a-z0-9])?";
const START = new RegExp(`^(${NAME})(?![\\w.-])\\s*(?:\\[([\\w.,\\s-]*)\\])?\\s*`, "i");

/** A requirement as in PEP 508: `name[extras] >=1, <2 ; marker`, or `name @ location`. */
export interface Requirement {
  /** As written, less its marker. */
  text: string;
  /** Normalized, as the extras are. */
  name: string;
  extras: string[];
  specifier: Clause[];
  /** The path or URL of the one wheel that will do. */
  location?: string;
  marker?: Marker;
  /** From `--hash`: the sha256 of each file that will do. */
  hashes?: string[];
}

export function parseRequirement(given: string): Requirement {
  const refuse = (why: string): never => {
    throw new SandboxError("PACKAGE_UNAVAILABLE", `${JSON.stringify(given.slice(0, 200))} is not a requirement${why}.`);
  };
  const malformed = () => refuse(". Give a name, as in numpy or numpy>=2, or a .whl file");
  const line = given.trim();
  const [start, name = "", extras = ""] = (line.length <= MOST_CHARS && line.match(START)) || malformed();
  // A URL may hold a semicolon, so after one it takes a space to start the marker.
  const markerAt = line.search(line[start.length] === "@" ? /\s;|;\s/ : /;/);
  const text = markerAt < 0 ? line : line.slice(0, markerAt).trim();
  const rest = text.slice(start.length);
  const location = rest.startsWith("@") ? rest.slice(1).trim() || malformed() : undefined;
  const specifier = location ? [] : (parseSpecifier(rest.replace(/^\((.*)\)$/, "$1")) ?? malformed());
  try {
    const marker = markerAt < 0 ? undefined : parseMarker(line.slice(line.indexOf(";", markerAt) + 1));
    const wanted = extras.split(",").map(normalizeName).filter(Boolean);
    return { text, name: normalizeName(name), extras: wanted, specifier, location, marker };
  } catch (error) {
    return refuse(`: ${messageOf(error)}`);
  }
}

export function applies({ marker }: Requirement, target: Target, extra = ""): boolean {
  return marker?.(target, extra) ?? true;
}
