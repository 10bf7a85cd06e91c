// Decides what goes where in node_modules. As npm does, it keeps what the lock has if that fits, puts a new package at
// the top, and nests one only where another version is in the way.

import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { limits } from "../../../src/protocol/limits.js";
import {
  commandsOf,
  type Facts,
  type Lock,
  type LockEntry,
  lookUp,
  type Manifest,
  nameAt,
  npmError,
} from "./project.js";
import type { Release, Releases } from "./releases.js";

export interface Edge {
  name: string;
  range: string;
  type: "prod" | "dev" | "optional" | "peer" | "optional peer";
}

export interface Setting {
  /** The project, at "", and the folders that it links to. */
  own: Map<string, Manifest>;
  /** The paths of those folders, by the name of their link. */
  links: Map<string, string>;
  locked: Lock;
  /** Without this, the lock must have all that is needed. */
  releases?: Releases;
  leavesPeers: boolean;
  warn(message: string): void;
}

export interface Plan {
  lock: Lock;
  /** For each package that is to be installed, the `via` with which to ask for it. */
  vias: Map<string, string[]>;
}

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];
const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const ALIAS = /^npm:(@?[^@]+)(?:@(.*))?$/;

export function edgesOf(facts: Facts, isOwn: boolean): Edge[] {
  const { bundleDependencies, peerDependenciesMeta = {} } = facts;
  const of = (ranges: unknown, type: (name: string) => Edge["type"]) =>
    Object.entries(Object(ranges)).map(([name, range]): [string, Edge] => [
      name,
      { name, range: String(range), type: type(name) },
    ]);
  // A later section overrides an earlier one.
  const edges = new Map([
    ...of(facts.peerDependencies, (name) => (peerDependenciesMeta[name]?.optional ? "optional peer" : "peer")),
    ...of(isOwn && facts.devDependencies, () => "dev"),
    ...of(facts.dependencies, () => "prod"),
    ...of(facts.optionalDependencies, () => "optional"),
  ]);
  const isBundled = (name: string) => !isOwn && [bundleDependencies].flat().some((it) => it === true || it === name);
  return [...edges.values()].filter(({ name }) => !isBundled(name)).sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The name and the range in the registry, for which an alias stands. */
export function targetOf({ name, range }: Pick<Edge, "name" | "range">): [name: string, range: string] {
  const [, real, aliased = "*"] = ALIAS.exec(range) ?? [];
  return real ? [real, aliased] : [name, range];
}

export function fits(entry: LockEntry, edge: Edge): boolean {
  const [name, range] = targetOf(edge);
  if (entry.link) return true;
  if ((entry.name ?? edge.name) !== name || /[:/]/.test(range)) return false;
  // A tag meant the locked version when that was chosen.
  return (
    ["", "*"].includes(range) ||
    !validRange(range, { loose: true }) ||
    satisfies(entry.version ?? "", range, { loose: true })
  );
}

function entryOf(manifest: Manifest, more: LockEntry): LockEntry {
  const { license, dependencies, engines, optionalDependencies, peerDependencies, peerDependenciesMeta } = manifest;
  const bundleDependencies = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const { devDependencies, ...first } = more;
  const facts = { license, bundleDependencies, dependencies, bin: commandsOf(manifest), devDependencies, engines };
  const all = Object.entries({ ...first, ...facts, optionalDependencies, peerDependencies, peerDependenciesMeta });
  return Object.fromEntries(all.filter(([, it]) => it && (typeof it !== "object" || Object.keys(it).length > 0)));
}

function entryOfRelease({ name, version, integrity, manifest, files }: Release, edge: Edge): LockEntry {
  const hasScript =
    INSTALL_SCRIPTS.some((it) => manifest.scripts?.[it]) || files.some((it) => it.path === "binding.gyp");
  return entryOf(manifest, {
    name: name === edge.name ? undefined : name,
    version,
    integrity,
    hasInstallScript: hasScript || undefined,
  });
}

export async function makePlan(setting: Setting): Promise<Plan> {
  const { own, links, locked, releases, warn } = setting;
  const tree: Lock = new Map([...locked].filter(([, entry]) => !entry.link));
  for (const [path, manifest] of own) {
    const { name, version, devDependencies, workspaces } = manifest;
    tree.set(
      path,
      entryOf(manifest, {
        name: name === path.replace(/.*\//, "") ? undefined : name,
        version,
        workspaces,
        devDependencies,
      }),
    );
  }
  for (const [name, resolved] of links) tree.set(`node_modules/${name}`, { resolved, link: true });
  const vias = new Map<string, string[]>();
  const overrides = own.get("")?.overrides ?? {};
  if (Object.values(overrides).some((it) => typeof it !== "string" || it.startsWith("$"))) {
    warn("Only the overrides that give a name a range are applied");
  }

  function wantedBy(path: string): Edge[] {
    const isWanted = ({ type }: Edge) => !type.startsWith("optional") && !(type === "peer" && setting.leavesPeers);
    return edgesOf(tree.get(path) as LockEntry, own.has(path))
      .filter(isWanted)
      .map((edge) => {
        if (!NAME.test(edge.name))
          throw npmError("EINVALIDPACKAGENAME", `${JSON.stringify(edge.name)} is no package's name`);
        const override = own.has(path) || !Object.hasOwn(overrides, edge.name) ? undefined : overrides[edge.name];
        return typeof override === "string" && !override.startsWith("$") ? { ...edge, range: override } : edge;
      });
  }

  function viaFrom(path: string): string[] {
    const { name = nameAt(path), version } = tree.get(path) as LockEntry;
    return own.has(path) ? [] : [...(vias.get(path) as string[]), `${name}@${version}`];
  }

  function fetchFor(from: string, edge: Edge): Promise<Release> {
    if (releases) return releases.get(...targetOf(edge), viaFrom(from));
    throw npmError(
      "EUSAGE",
      `package.json and package-lock.json are not in sync: the lock lacks ${edge.name}@${edge.range}. Run "npm install"`,
    );
  }

  /** Gives the path of the package that the edge leads to. */
  async function follow(from: string, edge: Edge): Promise<string> {
    const found = lookUp(tree, from, edge.name);
    if (found && fits(tree.get(found) as LockEntry, edge)) return found;
    if (found && edge.type === "peer" && !own.has(from) && vias.has(found)) {
      warn(`${nameAt(from)} wants ${edge.name}@${edge.range} beside it, and gets ${tree.get(found)?.version}`);
      return found;
    }
    const entry = entryOfRelease(await fetchFor(from, edge), edge);
    const path = `${found && from ? `${from}/` : ""}node_modules/${edge.name}`;
    if (tree.has(path)) for (const other of tree.keys()) if (other.startsWith(`${path}/`)) tree.delete(other);
    tree.set(path, entry);
    return path;
  }

  // A level's packages are fetched together, and placed in order, so timing never changes the result.
  for (let level = [...own.keys()].filter((path) => !path.startsWith("..")); level.length > 0; ) {
    const edges = level.flatMap((from) => wantedBy(from).map((edge) => [from, edge] as const));
    for (const [from, edge] of releases ? edges : []) {
      const found = lookUp(tree, from, edge.name);
      if (!found || !fits(tree.get(found) as LockEntry, edge)) fetchFor(from, edge).catch(() => {});
    }
    level = [];
    for (const [from, edge] of edges) {
      const path = await follow(from, edge);
      if (vias.has(path) || tree.get(path)?.link) continue;
      vias.set(path, viaFrom(from));
      level.push(path);
      if (vias.size > limits.npmPackages)
        throw npmError("ELIMIT", `A context is limited to ${limits.npmPackages} npm packages`);
    }
  }
  return { lock: pruned(tree, own, links), vias };
}

/** Only what can be reached, each with the marks that say by which edges. Optional ones stay for other machines. */
function pruned(tree: Lock, own: Setting["own"], links: Setting["links"]): Lock {
  function reached(without?: Edge["type"]): Set<string> {
    const paths = new Set([...own.keys(), ...[...links.keys()].map((name) => `node_modules/${name}`)]);
    for (const path of paths) {
      for (const { name, type } of edgesOf(tree.get(path) as LockEntry, own.has(path))) {
        const found = type !== without && type !== "optional peer" && lookUp(tree, path, name);
        if (found) paths.add(found);
      }
    }
    return paths;
  }
  const all = reached();
  const marks = (["dev", "optional", "peer"] as const).map((type) => [type, reached(type)] as const);
  const lock: Lock = new Map();
  for (const [path, entry] of tree) {
    const owner = path.replace(/\/node_modules\/(@[^/]+\/)?[^/]+$/, "");
    if (entry.inBundle && lock.has(owner)) lock.set(path, entry);
    else if (all.has(path)) {
      const { name, version, resolved, integrity } = entry;
      const flags = Object.fromEntries(marks.map(([type, paths]) => [type, paths.has(path) ? undefined : true]));
      lock.set(path, { name, version, resolved, integrity, dev: undefined, ...entry, ...flags });
    }
  }
  return lock;
}
