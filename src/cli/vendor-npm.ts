// The npm half of a package folder: tarballs under npm/, and one file with a registry's document for each name.

import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AssetCache } from "../packages/asset-cache.js";
import { parseListing, pick, type Release } from "../packages/npm/listing.js";
import { integrityOf, Registry, VENDORED_FILE } from "../packages/npm/registry.js";
import { parseSpec, type Spec } from "../packages/npm/spec.js";
import { Tree } from "../packages/npm/tree.js";

type Documents = Record<string, { "dist-tags": Record<string, string>; versions: Record<string, object> }>;

export interface NpmVendorRequest {
  folder: string;
  specs: string[];
  registryUrl: string | undefined;
  /** Takes the registry's newest fit for each of `specs`, where the folder's own would do. */
  upgrade?: boolean;
}

const fileOf = (name: string, version: string) => `npm/${name}-${version}.tgz`;

/** Adds packages and their dependencies. Until all have been checked, nothing in the folder changes. */
export async function vendorNpm({ folder, specs: texts, registryUrl, upgrade }: NpmVendorRequest) {
  const listPath = join(folder, VENDORED_FILE);
  const documents: Documents = existsSync(listPath) ? JSON.parse(readFileSync(listPath, "utf8")) : {};
  const assets = new AssetCache(undefined, new AbortController().signal);
  const registry = new Registry(assets, registryUrl);
  const specs = texts.map(parseSpec);
  const kept = new Map<Release, string>();

  /** A release that the folder holds intact asks no registry. */
  async function find(spec: Spec): Promise<Release | undefined> {
    const isKept = Object.hasOwn(documents, spec.name) && !(upgrade && specs.includes(spec));
    const release = isKept ? pick(parseListing(documents[spec.name], "http://folder/"), spec.range) : undefined;
    const path = release && join(folder, fileOf(spec.name, release.version));
    const data = path && existsSync(path) && new Blob([readFileSync(path)]);
    if (release && data && (await integrityOf(data)) === release.integrity) {
      kept.set(release, await assets.add(data));
      return release;
    }
    if (!registryUrl) throw new Error(`There is no npm registry to fetch ${spec.name} from. Name one with --registry.`);
    return registry.find(spec);
  }
  const tree = new Tree({ find, store: async (name, release) => kept.get(release) ?? registry.store(name, release) });
  await tree.add(specs, false, () => {});

  const copied = [...tree.packages].filter(([id]) => !kept.has(tree.added.get(id) as Release));
  for (const [id, { name, version, sha256 }] of copied) {
    const data = (await assets.find(sha256)) as Blob;
    await replaceFile(join(folder, fileOf(name, version)), new Uint8Array(await data.arrayBuffer()));
    const { dependencies, peers } = tree.added.get(id) as Release;
    const peerDependencies = Object.fromEntries(Object.entries(dependencies).filter(([it]) => peers.includes(it)));
    const dist = { tarball: fileOf(name, version), integrity: await integrityOf(data) };
    if (!Object.hasOwn(documents, name)) documents[name] = { "dist-tags": { latest: version }, versions: {} };
    Object.assign(documents[name]?.versions ?? {}, { [version]: { dependencies, peerDependencies, dist } });
  }
  // A bare import gives the version that was last named here, and a tag goes on meaning what it does now.
  for (const { name, range } of specs) {
    const version = tree.packages.get(tree.present({ name, range }) ?? "")?.version;
    const tags = /^[a-z]{2}/i.test(range) ? ["latest", range] : ["latest"];
    for (const tag of tags) Object.assign(documents[name]?.["dist-tags"] ?? {}, { [tag]: version });
  }
  const sorted = Object.entries(documents).sort(([a], [b]) => (a < b ? -1 : 1));
  await replaceFile(listPath, `${JSON.stringify(Object.fromEntries(sorted), null, 1)}\n`);
  return { copied: copied.map(([, it]) => it), total: sorted.length };
}

async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.part`, content);
  await rename(`${path}.part`, path);
}
