import { ignore } from "../../async/signals.js";
import { languages, workerParts } from "../../languages.js";
import { limits } from "../../protocol/limits.js";
import type { NpmAnswer, ReleaseAnswer, ScriptRequest } from "../../protocol/npm.js";
import { refuse } from "../../protocol/packages.js";
import type { PinnedPackage } from "../../storage/records.js";
import type { AssetCache } from "../asset-cache.js";
import type { Progress } from "../download.js";
import type { Asker, Owner } from "../installer.js";
import type { PackageSettings } from "../load-wheels.js";
import { unavailable } from "../unavailable.js";
import type { Release } from "./listing.js";
import { Registry } from "./registry.js";
import { keyOf, parseSpec, type Spec } from "./spec.js";
import { Tree } from "./tree.js";

type NpmRequest = Extract<ScriptRequest, { kind: "npm" }>;
type ReleaseRequest = Extract<ScriptRequest, { kind: "release" }>;

/** Answers a sandbox's JavaScript workers when they ask for packages, and pins all that it hands them. */
export class NpmInstaller {
  readonly #registry: Registry;
  /** The last request of each context. The next waits for it, as it starts from the pins that this one leaves. */
  readonly #latest = new WeakMap<Owner, Promise<unknown>>();
  /** The names that each context has asked for with `npm install`, while it is awake. */
  readonly #released = new WeakMap<Owner, Set<string>>();

  constructor(
    private readonly assets: AssetCache,
    private readonly settings: PackageSettings,
  ) {
    this.#registry = new Registry(assets, settings.indexes?.npm, settings.packagesUrl);
  }

  async answer(request: NpmRequest, asker: Asker): Promise<NpmAnswer> {
    const owner = asker.owner ?? refuse("A worker that belongs to no context can have no packages.");
    const answer = Promise.resolve(this.#latest.get(owner)).then(() => this.#answer(request, asker, owner));
    this.#latest.set(owner, answer.catch(ignore));
    return answer;
  }

  /** What `npm install` gets is the workspace's, so nothing is pinned. */
  async release({ spec: text, via }: ReleaseRequest, { owner, progress }: Asker): Promise<ReleaseAnswer> {
    if (!owner) return refuse("A worker that belongs to no context can have no packages.");
    const spec = parseSpec(text);
    const asked = (this.#released.get(owner) ?? new Set<string>()).add(spec.name);
    this.#released.set(owner, asked);
    if (asked.size > limits.npmPackages && asked.delete(spec.name))
      refuse(`A context is limited to ${limits.npmPackages} npm packages.`);
    await this.#checkNeeded(spec, via.map(parseSpec));
    const release = (await this.#registry.find(spec)) as Release;
    const { version, integrity, url } = release;
    const sha256 = await this.#registry.store(spec.name, release, (loaded, total) =>
      progress(spec.name, loaded, total),
    );
    const { data } = await this.#load({ name: spec.name, version, url, sha256, dependencies: {} }, progress);
    return { version, integrity, data };
  }

  /** Stores the packages, and loads all the code that using them later could need. */
  async prefetch(entries: string[], progress: Progress): Promise<void> {
    const tree = new Tree(this.#registry);
    const code = Promise.all([languages.typescript.loadWorker(), workerParts.node()]);
    const specs = entries.map(parseSpec);
    await Promise.all([
      tree.add(specs, false, progress),
      code.catch((error) => unavailable("The JavaScript worker", error)),
    ]);
    await Promise.all([...tree.packages.values()].map((it) => this.#load(it, progress)));
  }

  async #answer({ specs: texts, held, replaces }: NpmRequest, { pageLines, progress }: Asker, owner: Owner) {
    const { pins, sessionId } = owner.record;
    const tree = new Tree(this.#registry, pins?.npm);
    const specs = texts.map(parseSpec);
    // A model can start a session through a tool, so a session's packages count as a guest's.
    const byGuest = specs.filter((_, index) => sessionId || !pageLines.includes(texts[index] as string));
    for (const spec of byGuest) if (!tree.present(spec)) await this.#checkAllowed(spec);
    await tree.add(specs, replaces, progress);

    const keys = new Set(specs.flatMap((spec) => [keyOf(spec), spec.name]));
    const roots = Object.fromEntries([...tree.roots].filter(([key]) => keys.has(key)));
    // The worker looks a package up by the very text that it sent.
    for (const [index, spec] of specs.entries()) roots[texts[index] as string] = tree.roots.get(keyOf(spec)) as string;
    const lacking = tree.closure(Object.values(roots)).filter((id) => !held.includes(id));
    const packages = await Promise.all(
      lacking.map((id) => this.#load(tree.packages.get(id) as PinnedPackage, progress)),
    );
    if (JSON.stringify(tree.pins) !== JSON.stringify(pins?.npm)) {
      await owner.setPins({ wheels: [], packages: [], ...owner.record.pins, npm: tree.pins });
    }
    return { roots, packages };
  }

  /** A package is allowed if one that is allowed needs it, which only the registry's own word can show. */
  async #checkNeeded(spec: Spec, via: Spec[]): Promise<void> {
    if (!this.settings.indexes?.allow) return;
    let needed: string[] = [];
    for (const each of [...via, spec]) {
      if (!needed.includes(each.name)) await this.#checkAllowed(each);
      const { dependencies, types = [] } = (await this.#registry.find(each)) as Release;
      const realName = ([name, range]: [string, string]) => (range.startsWith("npm:") ? parseSpec(range).name : name);
      needed = [...Object.entries(dependencies).map(realName), ...types];
    }
  }

  /** What the page has put in its own package folder is always allowed. */
  async #checkAllowed(spec: Spec): Promise<void> {
    const { allow, npm } = this.settings.indexes ?? {};
    if (!allow || !npm || allow.some((it) => it.replace(/^npm:/, "") === spec.name)) return;
    if (await this.#registry.find(spec, false)) return;
    refuse(
      `The package ${spec.name} is not among those that the page allows (indexes.allow): ${allow.join(", ") || "none"}.`,
    );
  }

  /** From storage, or else from where it first came. */
  async #load({ url, sha256, ...facts }: PinnedPackage, progress: Progress): Promise<NpmAnswer["packages"][number]> {
    await this.assets.dropDamaged([{ sha256 }]).catch(ignore);
    const data = await this.assets
      .get({ url, sha256, ...this.#registry.requestFor(url) }, (loaded, total) => progress(facts.name, loaded, total))
      .catch((error) => unavailable(`The package ${facts.name}@${facts.version}`, error));
    return { ...facts, data };
  }
}
