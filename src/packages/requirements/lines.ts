// The lines of a requirements file. `packages`, `install`, `%pip install` and `sandtab vendor` all take these.

import { SandboxError } from "../../protocol/errors.js";
import { isWheelUrl } from "../wheel-url.js";
import { MOST_CHARS, parseRequirement, type Requirement } from "./requirement.js";

const MOST_FILE_BYTES = 4 * 2 ** 20;
const MOST_LINES = 5000;
const MOST_NESTING = 10;

const flags = {
  "--pre": "prereleases",
  "--no-deps": "noDependencies",
  "--upgrade": "upgrade",
  "-U": "upgrade",
} as const;
/** None of these changes what is chosen here. */
const IGNORED = new Set(["--only-binary", "--prefer-binary", "--require-hashes", "--trusted-host", "--use-feature"]);

/** Who wrote a line. What the page names is not narrowed by `indexes.allow`. */
export interface Line {
  text: string;
  byPage: boolean;
}

/** Gives the file at a path or URL that a line names, and whether it is the page's own. */
export type ReadFile = (location: string, byPage: boolean) => Promise<{ data: Blob; byPage: boolean }>;

export interface Order {
  requirements: (Requirement & Line)[];
  /** From `-c` files: they bind a package that something else brings in. */
  constraints: Requirement[];
  /** Wheels that were named by path or URL alone. */
  wheels: (Line & { extras: string[] })[];
  prereleases?: boolean;
  noDependencies?: boolean;
  upgrade?: boolean;
}

/** Follows `-r` and `-c`. A line may name `indexUrl` as its index, and no other. */
export async function readOrder(lines: Line[], read: ReadFile, indexUrl?: string): Promise<Order> {
  const order: Order = { requirements: [], constraints: [], wheels: [] };
  let count = 0;

  async function add({ text, byPage }: Line, files: string[], constrains: boolean): Promise<void> {
    if (++count > MOST_LINES) refuse(`An install takes at most ${MOST_LINES} lines.`);
    const [first = "", ...hashes] = text.split(/\s--hash[\s=]/).map((it) => it.trim());
    if (first.length > MOST_CHARS) refuse(`The line ${first.slice(0, 40)}… is over ${MOST_CHARS} characters long.`);
    const [, option, value = ""] = first.match(/^(--[\w-]+|-\w)[\s=]*(.*)$/) ?? [];
    const within = files.at(-1);
    if (option === undefined) {
      const [, path = first, extras = ""] = first.match(/^(.*\.whl)\[([^[\]]*)\]$/) ?? [];
      if (isWheelUrl(path)) {
        order.wheels.push({ text: path, byPage, extras: parseRequirement(`wheel[${extras}]`).extras });
        return;
      }
      const requirement = { ...parseRequirement(first), byPage, hashes: sha256s(hashes) };
      (constrains ? order.constraints : order.requirements).push(requirement);
    } else if (/^(-r|--requirement|-c|--constraint)$/.test(option)) {
      const location = beside(within, value.replace(/^(["'])(.*)\1$/, "$2"));
      if (files.includes(location) || files.length >= MOST_NESTING) refuse(`${location} includes itself.`);
      const file = await read(location, byPage);
      for (const line of await linesOf(file.data, location)) {
        await add({ text: line, byPage: file.byPage }, [...files, location], /^--?c/.test(option));
      }
    } else if (Object.hasOwn(flags, option)) {
      order[flags[option as keyof typeof flags]] = true;
    } else if (!IGNORED.has(option) && !namesIndex(option, value, indexUrl)) {
      const hint = /^-(i|f|-.*index|-find)/.test(option) ? " Only the page chooses an index." : "";
      refuse(`${within ?? "The install"} has the option ${text}, which is unavailable in Sandtab.${hint}`);
    }
  }

  for (const line of lines) await add(line, [], false);
  return order;
}

async function linesOf(data: Blob, location: string): Promise<string[]> {
  if (data.size > MOST_FILE_BYTES) refuse(`${location} is too large for a requirements file.`);
  const bytes = new Uint8Array(await data.arrayBuffer());
  // PowerShell saves `pip freeze > requirements.txt` as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/, ""));
  const joined = lines.join("\n").replaceAll("\\\n", " ").split("\n");
  return joined.map((line) => line.trim()).filter(Boolean);
}

/** A file that another includes is found beside that one. */
function beside(including: string | undefined, location: string): string {
  if (including === undefined || URL.canParse(location)) return location;
  if (/^https?:/.test(including)) return new URL(location, including).href;
  return location.startsWith("/") ? location : including.replace(/[^/\\]*$/, "") + location;
}

function sha256s(hashes: string[]): string[] | undefined {
  const digests = hashes.flatMap((hash) => hash.toLowerCase().match(/^sha256:([\da-f]{64})$/)?.[1] ?? []);
  if (hashes.length > 0 && digests.length === 0) refuse(`--hash=${hashes[0]} is not a sha256, as in sha256:3f9a…`);
  return digests.length > 0 ? digests : undefined;
}

function namesIndex(option: string, value: string, indexUrl: string | undefined): boolean {
  return /^(-i|--(extra-)?index-url)$/.test(option) && value.replace(/\/?$/, "/") === indexUrl;
}

function refuse(message: string): never {
  throw new SandboxError("PACKAGE_UNAVAILABLE", message);
}
