// What an install asks for. `packages`, `install`, `%pip install` and `sandtab vendor` all give the lines of a
// requirements file, with the files that those name already included.

import { advice } from "../../protocol/advice.js";
import { refuse } from "../../protocol/packages.js";
import { readPipLine, readProject } from "../../protocol/pip.js";
import { MOST_LINES } from "../../protocol/requirements-files.js";
import { isWheelUrl } from "../wheel-url.js";
import { MOST_CHARS, parseRequirement, type Requirement } from "./requirement.js";

const FLAGS = ["--no-deps", "--pre", "--upgrade"] as const;

/** Who wrote a line. What the page names is not narrowed by `indexes.allow`. */
export interface Line {
  text: string;
  byPage: boolean;
}

export interface Order {
  requirements: (Requirement & Line)[];
  /** From `-c` files: they bind a package that something else brings in. */
  constraints: Requirement[];
  /** Wheels that were named by path or URL alone. */
  wheels: (Line & { extras: string[] })[];
  flags: Set<(typeof FLAGS)[number]>;
}

/** A line may name `indexUrl` as its index, and no other. */
export function readOrder(lines: Line[], constraints: string[], indexUrl?: string): Order {
  if (lines.length + constraints.length > MOST_LINES) refuse(`An install takes at most ${MOST_LINES} lines.`);
  const order: Order = { requirements: [], constraints: [], wheels: [], flags: new Set() };

  function read(text: string): { first?: string; hashes?: string[] } {
    const { words, options, problem } = readPipLine(text);
    const [first] = words;
    if (first && first.length > MOST_CHARS)
      refuse(`The line ${first.slice(0, 40)}… is over ${MOST_CHARS} characters long.`);
    if (problem || words.length > 1 || (first !== undefined && text.trim().startsWith("-"))) {
      refuse(`The line ${text.slice(0, 200)} is refused: ${problem ?? "give each requirement a line of its own"}.`);
    }
    const project = readProject(text);
    if (project) refuse(`${project.location.slice(0, 200)} must be built, which only pip in a context can do.`);
    const hashes: string[] = [];
    for (const [option, value] of options) {
      const flag = FLAGS.find((it) => it === option);
      if (flag) order.flags.add(flag);
      else if (option === "--hash" && first) hashes.push(value);
      else if (option === "--editable") refuse(`-e takes a project's folder, and not ${value.slice(0, 200)}.`);
      else if (!option.endsWith("index-url")) refuse(`The option ${option} is out of place in ${text.slice(0, 200)}.`);
      else if (value.replace(/\/?$/, "/") !== indexUrl) {
        refuse(`The index ${value} is unavailable. Only the page chooses an index, with ${advice.index}.`);
      }
    }
    return { first, hashes: sha256s(hashes) };
  }

  for (const { text, byPage } of lines) {
    const { first, hashes } = read(text);
    if (first === undefined) continue;
    const [, path = first, extras = ""] = first.match(/^(.*\.whl)\[([^[\]]*)\]$/) ?? [];
    if (isWheelUrl(path))
      order.wheels.push({ text: path, byPage, extras: parseRequirement(`wheel[${extras}]`).extras });
    else order.requirements.push({ ...parseRequirement(first), byPage, hashes });
  }
  for (const { first, hashes } of constraints.map(read)) {
    if (first !== undefined) order.constraints.push({ ...parseRequirement(first), hashes });
  }
  return order;
}

function sha256s(hashes: string[]): string[] | undefined {
  const digests = hashes.flatMap((hash) => hash.toLowerCase().match(/^sha256:([\da-f]{64})$/)?.[1] ?? []);
  if (hashes.length > 0 && digests.length === 0) refuse(`--hash=${hashes[0]} is not a sha256, as in sha256:3f9a…`);
  return digests.length > 0 ? digests : undefined;
}
