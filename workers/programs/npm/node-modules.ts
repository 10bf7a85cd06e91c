// Makes the folder node_modules agree with a plan.

import { ancestorsOf, parentOf, relativePath } from "../../../src/protocol/paths.js";
import { isSystemError } from "../../system/errors.js";
import { isFolder } from "../../system/files.js";
import type { Files } from "../../system/process.js";
import { decode, encode } from "../../system/text.js";
import type { Plan } from "./plan.js";
import {
  commandsOf,
  exists,
  HIDDEN_LOCK,
  type Lock,
  type LockEntry,
  MANIFEST,
  nameAt,
  npmError,
  readLock,
  readText,
  writeBytes,
  writeLock,
} from "./project.js";
import type { Release, Releases } from "./releases.js";

/** How many calls are on their way to the system at once. */
const AT_ONCE = 64;

export interface Changes {
  added: string[];
  changed: string[];
  removed: string[];
}

export class NodeModules {
  readonly #made = new Map<string, Promise<void>>();

  constructor(
    private readonly files: Files,
    private readonly root: string,
  ) {}

  /** Nothing is touched until every package has arrived. With `isClean`, nothing that is there is trusted. */
  async update({ lock, vias }: Plan, releases: Releases, omitsDev: boolean, isClean: boolean): Promise<Changes> {
    const { files, root } = this;
    const wanted: Lock = new Map(
      [...lock].filter(([path, it]) => (it.link || vias.has(path)) && !(omitsDev && it.dev)),
    );
    const present =
      (!isClean && (await readLock(files, `${root}/${HIDDEN_LOCK}`).catch(() => undefined))) || (new Map() as Lock);
    const stale = await this.#staleIn(wanted, present);
    const arrived = await Promise.all(
      stale.map(async (path) => (wanted.get(path)?.link ? undefined : this.#fetch(path, wanted, vias, releases))),
    );

    const removed = [...present.keys()].filter(
      (path) => isPackagePath(path) && !wanted.has(path) && !present.get(path)?.inBundle,
    );
    const strangers = (await this.#topNames()).map((name) => `node_modules/${name}`).filter((it) => !wanted.has(it));
    // If the work is cut short, the next install starts afresh.
    await this.#remove(isClean ? "node_modules" : HIDDEN_LOCK);
    for (const path of [...removed, ...strangers, ...stale]) await this.#remove(path);
    for (const [index, path] of stale.entries()) await this.#place(path, wanted.get(path) as LockEntry, arrived[index]);
    await this.#writeCommands(wanted, lock);
    if (wanted.size > 0) await writeLock(files, `${root}/${HIDDEN_LOCK}`, wanted, nameAt(root.replace(/.*\//, "")));
    const isChanged = (path: string) => present.has(path) && present.get(path)?.version !== wanted.get(path)?.version;
    return { added: stale.filter((it) => !isChanged(it)), changed: stale.filter(isChanged), removed };
  }

  /** Each comes before those inside it, which go with it. */
  async #staleIn(wanted: Lock, present: Lock): Promise<string[]> {
    const paths = [...wanted.keys()].sort();
    const areThere = await Promise.all(paths.map((path) => exists(this.files, `${this.root}/${path}/${MANIFEST}`)));
    const stale = new Set<string>();
    for (const [index, path] of paths.entries()) {
      const [now, next] = [present.get(path), wanted.get(path)];
      const isSame =
        areThere[index] && now && now.version === next?.version && now.name === next?.name && now.link === next?.link;
      if (!isSame || (next?.link && now.resolved !== next.resolved) || ancestorsOf(path).some((it) => stale.has(it)))
        stale.add(path);
    }
    return [...stale];
  }

  async #fetch(path: string, wanted: Lock, vias: Plan["vias"], releases: Releases): Promise<Release> {
    const entry = wanted.get(path) as LockEntry;
    const { name = nameAt(path), version = "", integrity = "" } = entry;
    const release = await releases.get(name, version, vias.get(path) as string[]);
    const [claims, given] = [integrity.split(/\s+/), release.integrity.split(/\s+/)];
    const comparable = given.filter((it) => claims.some((claim) => claim.split("-")[0] === it.split("-")[0]));
    if (integrity && comparable.length > 0 && !comparable.some((it) => claims.includes(it))) {
      throw npmError("EINTEGRITY", `The registry's ${name}@${version} is not the file that the lock names`);
    }
    // A lock of the first format does not list commands.
    if (release.manifest.bin) entry.bin = commandsOf(release.manifest);
    return release;
  }

  async #place(path: string, { resolved = "" }: LockEntry, release: Release | undefined): Promise<void> {
    const { files, root } = this;
    await this.#makeFolder(parentOf(path));
    if (!release) return files.symlink("../".repeat(path.split("/").length - 1) + resolved, `${root}/${path}`);
    const waiting = [...new Map(release.files.map((it) => [it.path, it])).values()];
    const write = async () => {
      for (let file = waiting.pop(); file; file = waiting.pop()) {
        await this.#write(`${path}/${file.path}`, file.bytes, file.isExecutable);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, write));
  }

  /** A command is a small script and no link, so that it is stored, and works in every context of the workspace. */
  async #writeCommands(wanted: Lock, lock: Lock): Promise<void> {
    const scripts = new Map<string, string>();
    for (const [path, entry] of wanted) {
      const folder = `${path.slice(0, -nameAt(path).length)}.bin`;
      const facts = entry.link ? (lock.get(entry.resolved as string) ?? {}) : entry;
      for (const [name, file] of Object.entries(commandsOf(facts))) {
        const source = await this.#firstLine(`${path}/${file}`);
        if (!scripts.has(`${folder}/${name}`))
          scripts.set(`${folder}/${name}`, commandScript(relativePath(folder, `${path}/${file}`), source));
      }
    }
    const listed = await this.files.list(`${this.root}/node_modules/.bin`).catch(() => []);
    for (const [name] of listed)
      if (!scripts.has(`node_modules/.bin/${name}`)) await this.#remove(`node_modules/.bin/${name}`);
    for (const [path, script] of scripts) {
      if ((await readText(this.files, `${this.root}/${path}`)) === script) continue;
      await this.#remove(path);
      await this.#write(path, encode(script), true);
    }
  }

  async #firstLine(path: string): Promise<string> {
    const stream = await this.files.open(`${this.root}/${path}`, "r").catch(() => undefined);
    const bytes = await stream?.read();
    await stream?.close();
    return /.*/.exec(decode(bytes?.subarray(0, 256) ?? new Uint8Array()))?.[0] as string;
  }

  async #topNames(scope = ""): Promise<string[]> {
    const entries = await this.files.list(`${this.root}/node_modules/${scope}`).catch(() => []);
    const names = entries.map(([name]) => name).filter((name) => !name.startsWith("."));
    const each = names.map((name) => (name.startsWith("@") && !scope ? this.#topNames(`${name}/`) : [scope + name]));
    return (await Promise.all(each)).flat();
  }

  async #write(path: string, bytes: Uint8Array, isExecutable: boolean): Promise<void> {
    await this.#makeFolder(parentOf(path));
    await writeBytes(this.files, `${this.root}/${path}`, bytes);
    if (isExecutable) await this.files.chmod(`${this.root}/${path}`, 0o755);
  }

  #makeFolder(path: string): Promise<void> {
    const make = async () => {
      if (path === "") return;
      await this.#makeFolder(parentOf(path));
      await this.files
        .makeFolder(`${this.root}/${path}`)
        .catch((error) => isSystemError(error, "EEXIST") || Promise.reject(error));
    };
    if (!this.#made.has(path)) this.#made.set(path, make());
    return this.#made.get(path) as Promise<void>;
  }

  async #remove(path: string): Promise<void> {
    const { files } = this;
    async function removeTree(absolute: string, hasEntries: boolean): Promise<void> {
      const entries = hasEntries ? await files.list(absolute) : [];
      await Promise.all(entries.map(([name, info]) => removeTree(`${absolute}/${name}`, isFolder(info))));
      await files.remove(absolute);
    }
    const info = await files.lstat(`${this.root}/${path}`).catch(() => undefined);
    if (info) await removeTree(`${this.root}/${path}`, isFolder(info));
  }
}

/** A lock file may name any path, and only these are ours to remove. */
function isPackagePath(path: string): boolean {
  return /(^|\/)node_modules\/[^/]/.test(path) && !/(^|\/)\.\.?(\/|$)/.test(path);
}

function commandScript(target: string, firstLine: string): string {
  const [, interpreter = "node"] = /^#!\s*(.*\S)/.exec(firstLine) ?? [];
  if (!/\bnode\b/.test(interpreter))
    return `#!/bin/sh\nexec ${interpreter} "$(dirname "$0")"/'${target.replaceAll("'", "'\\''")}' "$@"\n`;
  return `#!/usr/bin/env node\nprocess.argv[1] = require.resolve(${JSON.stringify(target)});\nrequire("module").runMain();\n`;
}
