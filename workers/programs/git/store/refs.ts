import { fatal, lines } from "../errors.js";
import { comparePaths, foldersAbove } from "../paths.js";
import { readSignature, type Signature, showSignature } from "./commits.js";
import { type Disk, inBatches } from "./disk.js";
import { NO_ID } from "./objects.js";

export const [BRANCHES, TAGS, REMOTES, STASH] = ["refs/heads/", "refs/tags/", "refs/remotes/", "refs/stash"];

export interface LogEntry {
  old: string;
  id: string;
  who: Signature;
  message: string;
}

const MOST_LINKS = 5;

/** As `git check-ref-format`. It also keeps a name from leading out of the repository. */
export const isRefName = (name: string): boolean =>
  !/[^!-~\x80-\uffff]|[~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^@$/.test(name);

export const shortName = (ref: string): string => ref.replace(/^refs\/(heads\/|tags\/|remotes\/)?/, "");

const showEntry = ({ old, id, who, message }: LogEntry) =>
  `${old} ${id} ${showSignature(who)}${message && `\t${message.trim().replace(/[ \t\r\n]+/g, " ")}`}\n`;

export class Refs {
  private packed?: Promise<Map<string, string>>;

  /** `signer` gives whoever is to be named in the logs. Without one, no logs are kept. */
  constructor(
    private readonly disk: Disk,
    private readonly folder: string,
    private readonly signer?: () => Signature,
  ) {}

  /** Follows symbolic refs, and gives the last name, which has no id if it is a branch with no commit yet. */
  async follow(name: string, links = 0): Promise<{ name: string; id?: string }> {
    if (!isRefName(name) || links > MOST_LINKS) return { name };
    const text = await this.disk.text(`${this.folder}/${name}`);
    if (text?.startsWith("ref:")) return this.follow(text.slice(4).trim(), links + 1);
    const id = text === undefined ? (await this.packedRefs()).get(name) : /^[\da-f]{40}\b/.exec(text)?.[0];
    if (!id && text !== undefined && name.startsWith("refs/")) throw fatal(`the ref ${name} is broken`);
    return { name, id };
  }

  async read(name: string): Promise<string | undefined> {
    return (await this.follow(name)).id;
  }

  /** The full name for a short one. */
  async expand(name: string): Promise<string | undefined> {
    const itself = /^([A-Z_]+$|refs\/)/.test(name) ? [name] : [];
    const others = ["refs/", TAGS, BRANCHES, REMOTES].map((prefix) => prefix + name);
    for (const full of [...itself, ...others, `${REMOTES}${name}/HEAD`]) if (await this.read(full)) return full;
    return undefined;
  }

  /** Ids by full name, in order. The prefix ends in a slash. */
  async list(prefix = "refs/"): Promise<Map<string, string>> {
    const loose = (await this.disk.filesBelow(`${this.folder}/${prefix.slice(0, -1)}`)).map((name) => prefix + name);
    const packed = [...(await this.packedRefs()).keys()].filter((name) => name.startsWith(prefix));
    const ids = new Map<string, string | undefined>(await this.packedRefs());
    await inBatches(loose, async (name) => ids.set(name, await this.read(name)));
    const names = [...new Set([...loose, ...packed])].filter((name) => ids.get(name)).sort(comparePaths);
    return new Map(names.map((name) => [name, ids.get(name) as string]));
  }

  /** Moves a ref, or the one that it stands for. With a message, the move is logged. */
  async update(given: string, id: string, message?: string): Promise<void> {
    const { name, id: old } = await this.follow(given);
    if (!old) await this.makeRoom(name);
    await this.disk.write(`${this.folder}/${name}`, `${id}\n`);
    if (message === undefined) return;
    if (old !== id && name !== "HEAD") await this.log(name, old, id, message);
    if ((await this.follow("HEAD")).name === name && (old !== id || name !== "HEAD"))
      await this.log("HEAD", old, id, message);
  }

  /** Makes a ref stand for another, or hold an id itself whatever it stood for. */
  async point(name: string, target: string, message?: string): Promise<void> {
    const old = await this.follow(name);
    await this.disk.write(`${this.folder}/${name}`, target.startsWith("refs/") ? `ref: ${target}\n` : `${target}\n`);
    const id = await this.read(name);
    if (id && message !== undefined && !(old.name === name && old.id === target))
      await this.log(name, old.id, id, message);
  }

  async remove(name: string): Promise<void> {
    if ((await this.packedRefs()).delete(name)) {
      const path = `${this.folder}/packed-refs`;
      const records = (await this.disk.text(path))?.match(/.*\n(\^.*\n)?/g) ?? [];
      await this.disk.write(path, records.filter((record) => !record.includes(` ${name}\n`)).join(""));
    }
    for (const base of [this.folder, `${this.folder}/logs`]) {
      await this.disk.remove(`${base}/${name}`);
      await this.disk.prune(
        `${base}/${name}`,
        base,
        ...foldersAbove(name)
          .slice(0, 2)
          .map((it) => `${base}/${it}`),
      );
    }
  }

  /** The newest comes first. */
  async readLog(name: string): Promise<LogEntry[]> {
    const text = (await this.disk.text(`${this.folder}/logs/${name}`)) ?? "";
    return Array.from(text.matchAll(/^(\w{40}) (\w{40}) ([^\t\n]*)\t?([^\n]*)/gm), (match) => {
      const [, old = "", id = "", who, message = ""] = match;
      return { old, id, who: readSignature(who), message };
    }).reverse();
  }

  writeLog(name: string, entries: LogEntry[]): Promise<void> {
    return this.disk.write(`${this.folder}/logs/${name}`, entries.map(showEntry).reverse().join(""));
  }

  async log(name: string, old: string | undefined, id: string, message: string): Promise<void> {
    if (!this.signer || name.startsWith(TAGS)) return;
    const entry = { old: old ?? NO_ID, id, who: this.signer(), message };
    await this.disk.append(`${this.folder}/logs/${name}`, showEntry(entry));
  }

  /** A ref is a file, so it cannot be the folder of another, even if either is packed. */
  async makeRoom(name: string, leaving?: string): Promise<void> {
    if (!isRefName(name)) throw fatal(`'${name}' is not a valid ref name`);
    const clashes = [...(await this.list(`${name}/`)).keys()];
    for (const above of foldersAbove(name)) if (await this.read(above)) clashes.push(above);
    const clash = clashes.find((it) => it !== leaving);
    if (clash) throw fatal(`cannot lock ref '${name}': '${clash}' exists; cannot create '${name}'`);
    if (clashes.length === 0) await this.disk.removeAll(`${this.folder}/${name}`);
  }

  /** Writes many refs at once into a repository that has none. */
  async pack(refs: Map<string, string>): Promise<void> {
    const records = [...refs].sort(([a], [b]) => comparePaths(a, b)).map(([name, id]) => `${id} ${name}`);
    await this.disk.write(`${this.folder}/packed-refs`, lines(records));
    this.rescan();
  }

  rescan(): void {
    this.packed = undefined;
  }

  private packedRefs(): Promise<Map<string, string>> {
    this.packed ??= this.disk.text(`${this.folder}/packed-refs`).then((text = "") => {
      const records = text.matchAll(/^([\da-f]{40}) (.+)$/gm);
      return new Map(Array.from(records, ([, id = "", name = ""]) => [name, id]));
    });
    return this.packed;
  }
}
