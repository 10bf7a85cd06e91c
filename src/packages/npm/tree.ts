import { hasCode, messageOf } from "../../protocol/errors.js";
import { limits } from "../../protocol/limits.js";
import { refuse } from "../../protocol/packages.js";
import type { NpmPins, PinnedPackage } from "../../storage/records.js";
import type { Progress } from "../download.js";
import { newest, type Release } from "./listing.js";
import type { Registry } from "./registry.js";
import { keyOf, parseDependency, type Spec } from "./spec.js";

/**
 * The packages of one context, and what each depends on. As under npm, two versions of a package can be in it at once,
 * so no choice is ever taken back. A version that is there already is preferred, and asks no registry.
 */
export class Tree {
  /** Ids, by spec. */
  readonly roots: Map<string, string>;
  /** By id. */
  readonly packages: Map<string, PinnedPackage>;
  /** For each package that was added to the pins, what the registry said of it. */
  readonly added = new Map<string, Release>();

  constructor(
    private readonly registry: Pick<Registry, "find" | "store">,
    pins?: NpmPins,
  ) {
    this.roots = new Map(Object.entries(pins?.roots ?? {}));
    this.packages = new Map(Object.entries(pins?.packages ?? {}));
  }

  get pins(): NpmPins {
    return { roots: Object.fromEntries(this.roots), packages: Object.fromEntries(this.packages) };
  }

  /** The id of a package in the tree that fits. A bare name does not mean a version that only a dependency chose. */
  present(spec: Spec): string | undefined {
    return this.roots.get(keyOf(spec)) ?? (spec.range ? this.#fitting(spec) : undefined);
  }

  /**
   * Adds the packages and all that they depend on, and stores their tarballs. With `replaces`, each becomes what its bare
   * name means. Call it once.
   */
  async add(specs: Spec[], replaces: boolean, progress: Progress): Promise<void> {
    let wanted: Wanted[] = specs.map((spec) => ({
      spec,
      id: this.present(spec),
      link: (id) => {
        this.roots.set(keyOf(spec), id);
        if (replaces || !this.roots.has(spec.name)) this.roots.set(spec.name, id);
      },
    }));
    // A level's documents are fetched together, and its choices are made in order, so timing never changes the result.
    while (wanted.length > 0) {
      const releases = await Promise.all(wanted.map((it) => (it.id ? undefined : this.#find(it))));
      wanted = wanted.flatMap((it, index) => this.#place(it, releases[index]));
      for (const it of wanted) it.id = this.#fitting(it.spec);
    }
    const storing = [...this.added].map(async ([id, release]) => {
      const pinned = this.packages.get(id) as PinnedPackage;
      pinned.sha256 = await this.registry.store(pinned.name, release, (loaded, total) =>
        progress(pinned.name, loaded, total),
      );
    });
    await Promise.all(storing);
    for (const spec of specs) {
      const { sha256 } = this.packages.get(this.roots.get(keyOf(spec)) ?? "") ?? {};
      if (spec.sha256 && spec.sha256 !== sha256) refuse(`The file of ${keyOf(spec)} is not the one that was pinned.`);
    }
  }

  /** These ids, and those of all that they depend on. */
  closure(ids: string[]): string[] {
    const all = new Set(ids);
    for (const id of all) for (const each of Object.values(this.packages.get(id)?.dependencies ?? {})) all.add(each);
    return [...all];
  }

  #fitting({ name, range }: Spec): string | undefined {
    const named = [...this.packages.values()].filter((it) => it.name === name);
    const root = named.filter(({ version }) => `${name}@${version}` === this.roots.get(name));
    const found = newest(root, range) ?? newest(named, range);
    return found && `${name}@${found.version}`;
  }

  #find({ spec, neededBy }: Wanted): Promise<Release | undefined> {
    return this.registry.find(spec).catch((error) => blame(error, neededBy));
  }

  /** Gives the dependencies that are still to be found. */
  #place({ spec, id: known, link, neededBy }: Wanted, release: Release | undefined): Wanted[] {
    const id = known ?? (neededBy && this.#fitting(spec)) ?? `${spec.name}@${release?.version}`;
    link(id);
    if (!release || this.packages.has(id)) return [];
    if (this.packages.size >= limits.npmPackages) refuse(`A context is limited to ${limits.npmPackages} npm packages.`);
    const { version, url } = release;
    const dependencies: Record<string, string> = {};
    this.packages.set(id, { name: spec.name, version, url, sha256: "", dependencies });
    this.added.set(id, release);
    return Object.entries(release.dependencies).map(([name, range]) => {
      const link = (found: string) => {
        dependencies[name] = found;
        // The user's own import of a peer must give the copy that its plugin sees.
        if (release.peers.includes(name) && !this.roots.has(name)) this.roots.set(name, found);
      };
      try {
        return { spec: parseDependency(name, range), neededBy: id, link };
      } catch (error) {
        return blame(error, id);
      }
    });
  }
}

interface Wanted {
  spec: Spec;
  /** Set if the tree has a package that fits. */
  id?: string;
  neededBy?: string;
  link(id: string): void;
}

function blame(error: unknown, neededBy: string | undefined): never {
  if (neededBy && hasCode(error, "PACKAGE_UNAVAILABLE")) refuse(`${messageOf(error)} It is needed by ${neededBy}.`);
  throw error;
}
