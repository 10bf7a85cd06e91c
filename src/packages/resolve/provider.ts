import { gt, valid } from "@renovatebot/pep440";
import { ignore } from "../../async/signals.js";
import { messageOf, SandboxError } from "../../protocol/errors.js";
import { normalizeName } from "../../protocol/package-name.js";
import type { IndexFile, Project } from "../pypi/project-page.js";
import { inspectWheel } from "../pypi/wheel.js";
import type { Order } from "../requirements/lines.js";
import { applies, parseRequirement, type Requirement } from "../requirements/requirement.js";
import { isExact, isPrerelease, namesPrerelease, parseSpecifier, satisfies } from "../requirements/specifier.js";
import type { DeadEnd, Provider } from "./solver.js";
import type { Candidate, GivenWheel, Install, Need, Sources } from "./types.js";

/** Each one may cost a download, and whoever has to go back further does better to name a version. */
const MOST_BACKTRACKS = 200;
const MOST_PROJECTS = 1000;

/** These hold only Jupyter's front end, which nothing here would load, so they are left out as dependencies. */
const FRONT_ENDS = new Set(["jupyterlab-widgets", "widgetsnbextension"]);

/** What a package needs so seldom that the guest fetches it when the need comes. */
const FETCHED_LATER: Record<string, string> = { "pdfminer-six": "cryptography" };

/** Ends a search that goes on for too long, with the first thing that stood in its way. */
export class GaveUp {
  constructor(readonly deadEnd: DeadEnd<Need>) {}
}

/** Offers the solver what is installed, then the lock's build, then the index's releases from the newest down. */
export class PythonProvider implements Provider<Need, Candidate> {
  /** Bind whichever packages come to be chosen. */
  readonly constraints: Need[] = [];
  /** Whether the lock's packages are held to the versions in their metadata. Its own builds are known to agree. */
  readsLockMetadata = false;
  /** Why the newest release of a project was given up. */
  readonly passedOver = new Map<string, { candidate: Candidate; deadEnd: DeadEnd<Need> }>();
  readonly projects = new Map<string, Promise<Project | undefined>>();
  readonly #requirements = new Map<string, Promise<Requirement[]>>();
  #backtracks = 0;

  /** Index pages that were stored before `pagesSince` are fetched again. */
  constructor(
    readonly sources: Sources,
    readonly install: Install,
    private readonly order: Order,
    private readonly given: (requirement: Pick<Requirement, "name" | "location">) => Promise<GivenWheel | undefined>,
    private readonly pagesSince: number,
  ) {}

  async *candidates(name: string, needs: Need[]): AsyncIterable<Candidate> {
    const all = this.withConstraints(name, needs);
    const fits = (candidate: Candidate) => all.every((need) => this.meets(candidate, need));
    const installed = this.#installed(name);
    const tried = new Set<string>();
    for await (const offer of this.#offers(name, all)) {
      const isInstalled = offer.origin !== "given" && offer.version === installed?.version && fits(installed);
      const candidate = isInstalled ? installed : offer;
      if (tried.has(candidate.version) || !fits(candidate)) continue;
      tried.add(candidate.version);
      if (await this.#runsHere(candidate)) yield candidate;
    }
  }

  meets(candidate: Candidate, { specifier, hashes, location }: Need): boolean {
    if (location && candidate.origin !== "given") return false;
    return satisfies(candidate.version, specifier) && (!hashes || hasHash(candidate, hashes));
  }

  async dependencies(candidate: Candidate, extra: string, cause: Need): Promise<Need[]> {
    if (this.order.flags.has("--no-deps")) return [];
    const { allow } = this.sources;
    const vouches = cause.granted && !isFromWorkspace(candidate);
    const needs = (await this.requirementsOf(candidate, extra)).map(
      (it): Need => ({ ...it, of: candidate, extra, cause, granted: vouches || !allow || allow.includes(it.name) }),
    );
    this.lookAhead(needs);
    return needs;
  }

  onBacktrack(candidate: Candidate, deadEnd: DeadEnd<Need>): void {
    if (!this.passedOver.has(candidate.name)) this.passedOver.set(candidate.name, { candidate, deadEnd });
    if (++this.#backtracks > MOST_BACKTRACKS) throw new GaveUp(this.passedOver.get(candidate.name)?.deadEnd ?? deadEnd);
  }

  /** Starts on the index pages that these will need, so that they load side by side. */
  lookAhead(needs: Need[]): void {
    for (const { name, granted, location } of needs) {
      if (!granted || location || this.#installed(name) || this.#locked(name)) continue;
      this.given({ name })
        .then((wheel) => (wheel ? undefined : this.project(name)))
        .catch(ignore);
    }
  }

  withConstraints(name: string, needs: Need[]): Need[] {
    return [...needs, ...this.constraints.filter((it) => it.name === name)];
  }

  async project(name: string): Promise<Project | undefined> {
    if (this.projects.size >= MOST_PROJECTS) {
      throw new SandboxError("PACKAGE_UNAVAILABLE", `An install may look up at most ${MOST_PROJECTS} projects.`);
    }
    const { index } = this.sources;
    if (index && !this.projects.has(name)) this.projects.set(name, index.project(name, this.pagesSince));
    return this.projects.get(name);
  }

  /** What it always needs where `extra` is "", and otherwise what that extra adds. */
  async requirementsOf(candidate: Candidate, extra: string): Promise<Requirement[]> {
    const { target, lock } = this.sources;
    const isLocked =
      candidate.origin === "lock" || (candidate.origin === "installed" && candidate.wheel && !candidate.wheel.origin);
    const entry = isLocked ? lock.packages.get(candidate.name) : undefined;
    const declared = !entry || extra || this.readsLockMetadata ? await this.#declared(candidate, !!entry) : [];
    const wanted = declared.filter((it) => applies(it, target, extra) && !(extra && applies(it, target)));
    if (!entry || extra)
      return wanted.filter(({ name }) => !FRONT_ENDS.has(name) && name !== FETCHED_LATER[candidate.name]);
    // The lock knows better than the wheel which packages it needs in a browser, and its own builds always suit.
    return entry.depends.map(normalizeName).map((name) => {
      const own = wanted.find((it) => it.name === name);
      const built = lock.packages.get(name)?.version;
      return own && (!built || satisfies(built, own.specifier)) ? { ...own, extras: [] } : parseRequirement(name);
    });
  }

  /** In order of preference, and perhaps more than once. The index is asked only when its turn comes. */
  async *#offers(name: string, needs: Need[]): AsyncIterable<Candidate> {
    const wheel = await this.given(needs.find((need) => need.location) ?? { name });
    if (wheel) return yield { name, version: wheel.version, origin: "given", wheel };
    const [installed, locked] = [this.#installed(name), this.#locked(name)];
    if (installed && this.install.addsOnly) return yield installed;
    const upgrades =
      installed && this.order.flags.has("--upgrade") && needs.some((need) => !need.of && !need.isConstraint);
    if (installed && !upgrades) yield installed;
    if (locked && !(upgrades && isNewer(installed, locked))) yield locked;
    const project = needs.some((need) => need.granted) ? await this.project(name) : undefined;
    for (const release of this.#releases(name, project?.files ?? [], needs)) {
      if (upgrades && !isNewer(release, installed)) yield installed;
      yield release;
    }
    yield* [installed, locked].filter((it) => it !== undefined);
  }

  #declared(candidate: Candidate, isLocked: boolean): Promise<Requirement[]> {
    const read = async () => {
      if (candidate.origin === "index") return (await this.#metadata(candidate.name, candidate.file)).requires;
      if (!isLocked) return ("wheel" in candidate && candidate.wheel?.requires) || [];
      return (
        (await inspectWheel(await this.sources.readLockWheel(candidate.name), candidate.name)).metadata?.requires ?? []
      );
    };
    const parse = (text: string) => {
      try {
        return parseRequirement(text);
      } catch (error) {
        // A flaw in an extra that nobody may want, such as "test", does not spoil the package.
        if (/;.*\bextra\b/.test(text)) return [];
        const message = `The metadata of ${candidate.name} ${candidate.version} is faulty: ${messageOf(error)}`;
        throw new SandboxError("PACKAGE_UNAVAILABLE", message);
      }
    };
    const key = `${candidate.origin} ${candidate.name} ${candidate.version}`;
    const requirements = this.#requirements.get(key) ?? read().then((texts) => texts.flatMap(parse));
    this.#requirements.set(key, requirements);
    return requirements;
  }

  #metadata(name: string, file: IndexFile) {
    const index = this.sources.index as NonNullable<Sources["index"]>;
    return index.metadata(file, (loaded, total) => this.install.progress?.(name, loaded, total));
  }

  /** An index need not say which Pythons a release is for, so its metadata has the last word. */
  async #runsHere(candidate: Candidate): Promise<boolean> {
    if (candidate.origin !== "index") return true;
    const { name, version, file } = candidate;
    const { requiresPython } = await this.#metadata(name, file);
    if (satisfies(this.sources.target.python, parseSpecifier(requiresPython) ?? [])) return true;
    const { unusable = [] } = (await this.project(name)) ?? {};
    unusable.unshift({ version, cause: "python", requiresPython });
    return false;
  }

  /** The files that fit, the best of each version first. Pre-releases count only where asked for, or where nothing else will do. */
  #releases(name: string, files: IndexFile[], needs: Need[]): Candidate[] {
    const specifier = needs.flatMap((need) => need.specifier);
    const fitting = files
      .filter(({ yanked }) => yanked === undefined || isExact(specifier))
      .map((file): Candidate => ({ name, version: file.version, origin: "index", file }))
      .filter((candidate) => needs.every((need) => this.meets(candidate, need)));
    const finals = fitting.filter(({ version }) => !isPrerelease(version));
    return this.order.flags.has("--pre") || namesPrerelease(specifier) || finals.length === 0 ? fitting : finals;
  }

  #installed(name: string): Candidate | undefined {
    const installed = this.install.installed.get(name);
    return installed && { name, origin: "installed", ...installed };
  }

  #locked(name: string): Candidate | undefined {
    const entry = this.sources.lock.packages.get(name);
    return entry && { name, version: entry.version, origin: "lock" };
  }
}

/** The lock's builds are Pyodide's own files, which no requirements file has the hashes of. */
function hasHash(candidate: Candidate, hashes: string[]): boolean {
  if (candidate.origin === "index") return !candidate.file.sha256 || hashes.includes(candidate.file.sha256);
  return candidate.origin !== "installed" || !candidate.wheel?.origin || hashes.includes(candidate.wheel.sha256);
}

/** Guest code may have written such a wheel, so what it requires is no better than what guest code asks for. */
function isFromWorkspace(candidate: Candidate): boolean {
  if (candidate.origin === "given") return !candidate.wheel.byPage;
  return candidate.origin === "installed" && candidate.wheel?.origin === "guest";
}

function isNewer(a: Candidate, b: Candidate): boolean {
  return !valid(a.version) || !valid(b.version) || gt(a.version, b.version);
}
