// `npm install`, `ci`, `uninstall` and `update`.

import satisfies from "semver/functions/satisfies.js";
import subset from "semver/ranges/subset.js";
import validRange from "semver/ranges/valid.js";
import { relativePath } from "../../../src/protocol/paths.js";
import { Failure } from "../../system/errors.js";
import type { Process } from "../../system/process.js";
import { type Changes, NodeModules } from "./node-modules.js";
import type { Arguments } from "./options.js";
import { edgesOf, makePlan, type Plan, targetOf } from "./plan.js";
import {
  findRoot,
  LOCK,
  type Lock,
  MANIFEST,
  type Manifest,
  nameAt,
  npmError,
  readJson,
  readLock,
  requireManifest,
  SECTIONS,
  type Section,
  sorted,
  workspacesOf,
  writeJson,
  writeLock,
} from "./project.js";
import { Releases } from "./releases.js";

export type Action = "install" | "ci" | "uninstall" | "update";

const SAVE_OPTIONS: Record<string, Section> = {
  "save-prod": "dependencies",
  "save-dev": "devDependencies",
  "save-optional": "optionalDependencies",
  "save-peer": "peerDependencies",
};
const OWN_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];
const FOLDER = /^(?:file:|(?=\.{0,2}\/|\.{1,2}$))(.*)/s;

/** Gives the name, and the range, which may be empty. */
export function splitSpec(spec: string): [name: string, range: string] {
  const [, name = spec, range = ""] = /^(@?[^@]+)@(.*)$/s.exec(spec) ?? [];
  return [name, range];
}

export class Installation {
  readonly warnings: string[] = [];
  readonly #releases: Releases;

  /** `project` is the folder whose package.json is to change. */
  constructor(
    private readonly process: Process,
    private readonly args: Arguments,
    private readonly project: string,
  ) {
    this.#releases = new Releases(process);
  }

  async run(action: Action, names: string[]): Promise<Changes> {
    const { process, args, project } = this;
    const { files } = process;
    if (args.has("global"))
      throw new Failure("--global is not available in Sandtab. Install into the project, or use npx");
    const root = await findRoot(files, project);
    const isAdding = action === "install" && names.length > 0;
    const manifest = isAdding
      ? ((await readJson<Manifest>(files, `${project}/${MANIFEST}`)) ?? {})
      : await requireManifest(files, project);
    const lockPath = `${root}/${(await readLock(files, `${root}/npm-shrinkwrap.json`)) ? "npm-shrinkwrap.json" : LOCK}`;
    const found = args.has("no-package-lock") ? undefined : await readLock(files, lockPath);
    if (action === "ci" && !found) throw npmError("EUSAGE", `"npm ci" needs a ${LOCK}. Run "npm install" to make one`);
    const locked: Lock = found ?? new Map();

    const before = JSON.stringify(manifest);
    if (isAdding) await Promise.all(names.map((spec) => this.#add(manifest, spec, locked)));
    if (action === "uninstall") for (const name of names) drop(manifest, splitSpec(name)[0]);
    if (action === "update") {
      for (const path of locked.keys()) if (names.length === 0 || names.includes(nameAt(path))) locked.delete(path);
    }

    const plan = await makePlan({
      ...(await this.#ownFolders(root, manifest)),
      locked,
      releases: action === "ci" ? undefined : this.#releases,
      leavesPeers: args.has("legacy-peer-deps"),
      warn: (message) => this.warnings.push(message),
    });
    const omitsDev =
      args.has("production") ||
      args.values("omit").includes("dev") ||
      (process.env.NODE_ENV === "production" && !args.values("include").includes("dev"));
    const changes = args.has("package-lock-only")
      ? { added: [], changed: [], removed: [] }
      : await new NodeModules(files, root).update(plan, this.#releases, omitsDev, action === "ci");
    this.#warnOfScripts(plan, changes, names.length === 0 ? manifest : {});

    if (action === "ci" || args.has("no-save")) return changes;
    if (JSON.stringify(manifest) !== before) await writeJson(files, `${project}/${MANIFEST}`, manifest);
    const isKept = args.has("no-package-lock") || isSameTree(await readLock(files, lockPath), plan.lock);
    if (!isKept) await writeLock(files, lockPath, plan.lock, root.replace(/.*\//, ""));
    return changes;
  }

  async #add(manifest: Manifest, spec: string, locked: Lock): Promise<void> {
    const { args } = this;
    const [name, range] = FOLDER.test(spec)
      ? await this.#folderSpec(spec)
      : await this.#registrySpec(manifest, spec, locked);
    const asked = Object.entries(SAVE_OPTIONS).find(([option]) => args.has(option))?.[1];
    const section = asked ?? SECTIONS.find((it) => manifest[it]?.[name]) ?? "dependencies";
    drop(
      manifest,
      name,
      SECTIONS.filter((it) => it !== section && it !== "peerDependencies"),
    );
    manifest[section] = sorted(Object.entries({ ...manifest[section], [name]: range }));
  }

  async #folderSpec(spec: string): Promise<[name: string, range: string]> {
    const folder = await this.#folderAt(spec, this.process.cwd);
    const { name = folder.replace(/.*\//, "") } = await requireManifest(this.process.files, folder);
    return [name, `file:${relativePath(this.project.slice(1), folder.slice(1))}`];
  }

  /** Gives the range to save, and leaves the lock with no other version than the one that was chosen. */
  async #registrySpec(manifest: Manifest, spec: string, locked: Lock): Promise<[name: string, range: string]> {
    const [name, given] = splitSpec(spec);
    const range = given || SECTIONS.map((it) => manifest[it]?.[name]).find(Boolean) || "latest";
    const [real, wanted] = targetOf({ name, range });
    const { version } = await this.#releases.get(real, wanted, []);
    if (locked.get(`node_modules/${name}`)?.version !== version) locked.delete(`node_modules/${name}`);
    const isWide =
      !validRange(wanted) || wanted === version || !satisfies(version, wanted) || subset(`^${version}`, wanted);
    const saved = this.args.has("save-exact") ? version : isWide ? `^${version}` : wanted;
    // The plan must come to this very version, although the range may allow a later one.
    this.#releases.prefer(real, saved, version);
    return [name, real === name ? saved : `npm:${real}@${saved}`];
  }

  async #folderAt(spec: string, from: string): Promise<string> {
    const path = FOLDER.exec(spec)?.[1] as string;
    if (/\.(tgz|tar(\.gz)?)$/.test(path))
      throw new Failure(`installing a tarball is not available in Sandtab. Unpack ${path}, and name its folder`);
    return this.process.files.realpath(path.startsWith("/") ? path : `${from}/${path}`).catch(() => {
      throw npmError("ENOENT", `There is no folder ${path}`);
    });
  }

  /** The root, its workspaces, and the folders that any of them names with "file:". */
  async #ownFolders(root: string, edited: Manifest) {
    const { files } = this.process;
    const pathOf = (folder: string) => (folder === root ? "" : relativePath(root.slice(1), folder.slice(1)));
    const top = root === this.project ? edited : await requireManifest(files, root);
    const own = new Map([["", top], ...(await workspacesOf(files, root, top))]).set(pathOf(this.project), edited);
    const links = new Map(
      [...own].flatMap(([path, { name }]) => (path ? [[name ?? path.replace(/.*\//, ""), path] as const] : [])),
    );
    for (const [path, manifest] of own) {
      for (const { name, range } of path.startsWith("..") ? [] : edgesOf(manifest, true)) {
        if (!FOLDER.test(range)) continue;
        const folder = await this.#folderAt(range, `${root}/${path}`);
        links.set(name, pathOf(folder));
        if (!own.has(pathOf(folder))) own.set(pathOf(folder), await requireManifest(files, folder));
      }
    }
    return { own, links };
  }

  #warnOfScripts({ lock }: Plan, { added, changed }: Changes, { scripts = {} }: Manifest): void {
    if (this.args.has("ignore-scripts")) return;
    const packages = [...added, ...changed].filter((path) => lock.get(path)?.hasInstallScript).map(nameAt);
    if (packages.length > 0)
      this.warnings.push(`Install scripts never run here, so these may not work: ${packages.join(", ")}`);
    for (const name of OWN_SCRIPTS.filter((it) => scripts[it])) {
      this.warnings.push(`The project's script "${name}" was not run. "npm run ${name}" runs it`);
    }
  }
}

function drop(manifest: Manifest, name: string, sections: readonly Section[] = SECTIONS): void {
  for (const section of sections) {
    if (!manifest[section]?.[name]) continue;
    delete manifest[section][name];
    if (Object.keys(manifest[section]).length === 0) delete manifest[section];
  }
}

/** A lock that needs no change keeps every byte, whichever npm wrote it. */
function isSameTree(old: Lock | undefined, lock: Lock): boolean {
  const own = (it: Lock) =>
    JSON.stringify(SECTIONS.map((section) => sorted(Object.entries(it.get("")?.[section] ?? {}))));
  if (!old || (old.has("") && own(old) !== own(lock))) return false;
  return [...lock].every(([path, { version }]) => path === "" || (old.has(path) && old.get(path)?.version === version));
}

export function summaryOf(changes: Changes, elapsedMs: number): string {
  const parts = (["added", "removed", "changed"] as const).flatMap((what) => {
    const count = changes[what].length;
    return count > 0 ? `${what} ${count} package${count > 1 ? "s" : ""}` : [];
  });
  const done = parts.length > 1 ? `${parts.slice(0, -1).join(", ")}, and ${parts.at(-1)}` : (parts[0] ?? "up to date");
  return `\n${done} in ${elapsedMs < 1000 ? `${Math.round(elapsedMs)}ms` : `${Math.round(elapsedMs / 1000)}s`}\n`;
}
