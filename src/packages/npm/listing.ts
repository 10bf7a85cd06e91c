import maxSatisfying from "semver/ranges/max-satisfying.js";
import * as z from "zod/mini";

/** One version of a package, as a registry describes it. */
export interface Release {
  version: string;
  /** Of its tarball. */
  url: string;
  /** In the form of Subresource Integrity. Empty if the registry gives no hash. */
  integrity: string;
  /** Ranges, by name. Its required peers are among them. */
  dependencies: Record<string, string>;
  peers: string[];
  /** Its dependencies under "@types/", which only `npm install` wants. */
  types?: string[];
  deprecated?: true;
}

/** What is used of a registry's document for a package. */
export interface Listing {
  tags: Record<string, string>;
  releases: Release[];
}

/** Old documents have arrays and other oddities in the place of these maps. */
const ranges = z.catch(z.record(z.string(), z.string()), {});
const versionSchema = z.object({
  dist: z.object({ tarball: z.string(), integrity: z.optional(z.string()), shasum: z.optional(z.string()) }),
  dependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
  peerDependenciesMeta: z.catch(z.record(z.string(), z.object({ optional: z.optional(z.boolean()) })), {}),
  bundleDependencies: z.catch(z.array(z.string()), []),
  deprecated: z.optional(z.unknown()),
});
const documentSchema = z.object({ "dist-tags": ranges, versions: z.record(z.string(), z.unknown()) });

/** `base` is where the document came from. It throws for JSON that is no such document. */
export function parseListing(json: unknown, base: string): Listing {
  const document = documentSchema.safeParse(json).data;
  if (!document) throw new Error("it lists no versions");
  const releases = Object.entries(document.versions).flatMap(([version, value]): Release[] => {
    const facts = versionSchema.safeParse(value).data;
    const url = facts && URL.canParse(facts.dist.tarball, base) ? new URL(facts.dist.tarball, base) : undefined;
    if (!facts || !url || !/^https?:$/.test(url.protocol) || !/^\d[\w.+-]*$/.test(version)) return [];
    const { dist, dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta } = facts;
    const peers = Object.entries(peerDependencies).filter(([name]) => !peerDependenciesMeta[name]?.optional);
    // Optional dependencies are builds for one operating system, as a rule, and types are never read.
    const isNeeded = ([name]: [string, string]) =>
      !Object.hasOwn(optionalDependencies, name) &&
      !facts.bundleDependencies.includes(name) &&
      !name.startsWith("@types/");
    const release = {
      version,
      url: url.href,
      integrity: dist.integrity ?? (dist.shasum ? `sha1-${hexToBase64(dist.shasum)}` : ""),
      dependencies: Object.fromEntries([...peers, ...Object.entries(dependencies)].filter(isNeeded)),
      peers: peers.map(([name]) => name),
      types: [...Object.keys(dependencies), ...peers.map(([name]) => name)].filter((it) => it.startsWith("@types/")),
    };
    return [facts.deprecated ? { ...release, deprecated: true } : release];
  });
  return { tags: document["dist-tags"], releases };
}

/** As npm picks: "latest" if it fits, or else the newest that fits, and a deprecated one only as a last resort. */
export function pick({ tags, releases }: Listing, range: string): Release | undefined {
  const tag = range || "latest";
  if (Object.hasOwn(tags, tag)) return releases.find(({ version }) => version === tags[tag]);
  const current = releases.filter(({ deprecated }) => !deprecated);
  const latest = current.filter(({ version }) => version === tags.latest);
  return newest(latest, range) ?? newest(current, range) ?? newest(releases, range);
}

export function newest<T extends { version: string }>(candidates: T[], range: string): T | undefined {
  const versions = candidates.map(({ version }) => version);
  const best = maxSatisfying(versions, range, { loose: true });
  return candidates.find(({ version }) => version === best);
}

function hexToBase64(hex: string): string {
  return btoa(hex.replace(/../gs, (pair) => String.fromCharCode(Number.parseInt(pair, 16) & 255)));
}
