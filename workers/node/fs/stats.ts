import { type Entry, permissionsOf, sizeOf } from "../../javascript/files.js";
import { fileTypes } from "../../system/files.js";

/** The workspace has files, folders and links, and nothing else. */
class Kind {
  readonly #type: Entry["type"];

  constructor({ type }: Entry) {
    this.#type = type;
  }

  isFile(): boolean {
    return this.#type === "file";
  }

  isDirectory(): boolean {
    return this.#type === "folder";
  }

  isSymbolicLink(): boolean {
    return this.#type === "link";
  }
}

for (const name of ["BlockDevice", "CharacterDevice", "FIFO", "Socket"]) {
  Object.defineProperty(Kind.prototype, `is${name}`, { value: () => false });
}

export class Dirent extends Kind {
  constructor(
    entry: Entry,
    readonly name: string,
    readonly parentPath: string,
    readonly path = parentPath,
  ) {
    super(entry);
  }
}

const numbers = new WeakMap<Entry, number>();
let lastNumber = 0;

/** Every time is that of the last change, which is the only one that is kept. */
export class Stats extends Kind {
  readonly mode: number;
  readonly size: number;
  readonly ino: number;
  readonly dev = 1;
  readonly nlink = 1;
  readonly uid = 1000;
  readonly gid = 1000;

  constructor(entry: Entry) {
    super(entry);
    this.mode = fileTypes[entry.type] | permissionsOf(entry);
    if (!numbers.has(entry)) numbers.set(entry, ++lastNumber);
    this.ino = numbers.get(entry) as number;
    this.size = sizeOf(entry);
    for (const name of ["atime", "mtime", "ctime", "birthtime"]) {
      Object.assign(this, { [`${name}Ms`]: entry.modifiedAt, [name]: new Date(entry.modifiedAt) });
    }
  }
}
