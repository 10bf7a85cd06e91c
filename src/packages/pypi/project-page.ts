// A project's page in a simple index: JSON (PEP 691) or HTML (PEP 503), with yanking (PEP 592) and metadata files
// (PEP 658, as renamed by PEP 714).

import { rcompare, valid } from "@renovatebot/pep440";
import { Parser } from "htmlparser2";
import * as z from "zod/mini";
import { normalizeName } from "../../protocol/package-name.js";
import { validate } from "../../protocol/validate.js";
import type { Target } from "../requirements/marker.js";
import { parseSpecifier, satisfies } from "../requirements/specifier.js";
import { parseWheelName, suitability } from "./wheel-name.js";

/** A wheel that runs here. */
export interface IndexFile {
  version: string;
  fileName: string;
  url: string;
  sha256?: string;
  size?: number;
  /** Present when the index serves the wheel's metadata by itself. */
  metadata?: { sha256?: string };
  /** The reason, which may be empty. */
  yanked?: string;
}

/** A release that has no wheel that runs here: it has only source, only compiled wheels, or needs another Python. */
export interface Unusable {
  version: string;
  cause: "source" | "compiled" | "python";
  requiresPython?: string;
}

/** Both lists have the newest first, and `files` has the best file of each version first. */
export interface Project {
  files: IndexFile[];
  unusable: Unusable[];
}

const hashes = z.record(z.string(), z.string());
const metadata = z.nullish(z.union([z.boolean(), hashes]));
const linkSchema = z.object({
  filename: z.string(),
  url: z.string(),
  hashes: z.nullish(hashes),
  size: z.nullish(z.number()),
  "requires-python": z.nullish(z.string()),
  "core-metadata": metadata,
  "dist-info-metadata": metadata,
  yanked: z.nullish(z.union([z.boolean(), z.string()])),
});
const pageSchema = z.object({
  meta: z.optional(z.object({ "api-version": z.optional(z.string()) })),
  files: z.array(linkSchema),
});
type Page = z.infer<typeof pageSchema> & { base?: string };
type Link = z.infer<typeof linkSchema>;

/** `url` is where the page came from, after any redirect. Throws for text that is no such page. */
export function parseProject(text: string, url: string, name: string, target: Target): Project {
  const page: Page = /^\s*\{/.test(text) ? validate(pageSchema, JSON.parse(text), "page") : readHtml(text);
  const api = page.meta?.["api-version"] ?? "1.0";
  if (!api.startsWith("1.")) throw new Error(`it has version ${api} of the index format, and Sandtab reads version 1`);
  const base = new URL(page.base ?? url, url);

  const files: (IndexFile & { rank: number; build: number })[] = [];
  const unusable = new Map<string, Unusable>();
  for (const link of page.files) {
    const wheel = parseWheelName(link.filename);
    const [, project = "", source] = link.filename.match(/^(.+)-(\d[^-]*)\.(?:tar\.\w+|tgz|zip)$/) ?? [];
    const version = wheel?.version ?? source;
    if (!version || !valid(version) || (wheel?.name ?? normalizeName(project)) !== name) continue;
    const rank = wheel ? suitability(wheel, target) : 0;
    const requiresPython = link["requires-python"] ?? "";
    if (!satisfies(target.python, parseSpecifier(requiresPython) ?? [])) {
      unusable.set(version, { version, cause: "python", requiresPython });
    } else if (wheel && rank > 0) {
      const file = fileOf(link, version, base);
      if (file) files.push({ ...file, rank, build: wheel.build });
    } else if (!link.yanked && (wheel || !unusable.has(version))) {
      unusable.set(version, { version, cause: wheel && wheel.platform !== "any" ? "compiled" : "source" });
    }
  }
  for (const { version } of files) unusable.delete(version);
  files.sort((a, b) => rcompare(a.version, b.version) || b.rank - a.rank || b.build - a.build);
  return {
    files: files.map(({ rank: _rank, build: _build, ...file }) => file),
    unusable: [...unusable.values()].sort((a, b) => rcompare(a.version, b.version)),
  };
}

/** Nothing for a link that is not plain HTTP, such as a `file:` URL or one with a password. */
function fileOf(link: Link, version: string, base: URL): IndexFile | undefined {
  const url = URL.canParse(link.url, base) && new URL(link.url, base);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined;
  url.hash = "";
  const metadata = link["core-metadata"] ?? link["dist-info-metadata"];
  return {
    version,
    fileName: link.filename,
    url: url.href,
    sha256: link.hashes?.sha256?.toLowerCase(),
    size: link.size ?? undefined,
    metadata: metadata ? { sha256: metadata === true ? undefined : metadata.sha256?.toLowerCase() } : undefined,
    yanked: link.yanked === true ? "" : link.yanked || undefined,
  };
}

/** Gives the page as its JSON form would have it. */
function readHtml(text: string): Page {
  const page: Page = { files: [] };
  const hashIn = (value: string) => Object.fromEntries(new URLSearchParams(value));
  const flag = (value: string | undefined) => (value === undefined ? undefined : value !== "false" && hashIn(value));
  new Parser({
    onopentag(tag, attributes) {
      const { href, name, content } = attributes;
      if (tag === "base") page.base ??= href;
      if (tag === "meta" && name === "pypi:repository-version") page.meta = { "api-version": content };
      if (tag !== "a" || !href) return;
      const [url = "", fragment = ""] = href.split("#");
      const [path = ""] = url.split("?");
      const yanked = attributes["data-yanked"];
      page.files.push({
        filename: path.slice(path.lastIndexOf("/") + 1).replace(/%2[1b]/gi, decodeURIComponent),
        url,
        hashes: hashIn(fragment),
        "requires-python": attributes["data-requires-python"],
        "core-metadata": flag(attributes["data-core-metadata"] ?? attributes["data-dist-info-metadata"]),
        yanked: yanked === "" || yanked,
      });
    },
  }).end(text);
  return page;
}
