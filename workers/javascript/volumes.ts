// Where an absolute path leads: into the workspace, or into the files that only this worker has.

import { DATA_FOLDER } from "../../src/protocol/mount.js";
import { isWithin, parentOf } from "../../src/protocol/paths.js";
import type { Entry, FileMirror } from "./files.js";

export const WORKSPACE = "/workspace";
/** As in Linux. */
const MOST_LINKS = 40;

export interface Spot {
  /** With no link in it but, perhaps, its last name. */
  absolute: string;
  volume: FileMirror;
  path: string;
  entry: Entry | undefined;
  /** Why the way to it is broken. The rest of the path was then taken as written. */
  fault?: "ENOENT" | "ENOTDIR" | "ELOOP";
}

export class Volumes {
  readonly #roots = new Map<FileMirror, Entry>();

  constructor(
    readonly workspace: FileMirror,
    readonly outside: FileMirror,
  ) {
    for (const it of [workspace, outside]) this.#roots.set(it, { type: "folder", path: "", modifiedAt: Date.now() });
  }

  /** For a path in its one spelling. */
  at(absolute: string): Spot {
    const volume = isWithin(absolute, WORKSPACE) ? this.workspace : this.outside;
    const path = absolute.slice(volume === this.workspace ? WORKSPACE.length + 1 : 1);
    const entry = path === "" ? this.#roots.get(volume) : volume.entries.get(path);
    return { absolute: absolute || "/", volume, path, entry };
  }

  /** Where links lead a path of the workspace. It stays as it is if they lead outside. */
  readonly followInWorkspace = (path: string): string => {
    const spot = this.follow(`${WORKSPACE}/${path}`);
    return spot.volume === this.workspace ? spot.path : path;
  };

  /** Follows `..` and links, and one in the last name only with `followsLast`. */
  follow(given: string, followsLast = true): Spot {
    const names = namesIn(given);
    let [spot, links, fault] = [this.at(""), 0, undefined as Spot["fault"]];
    for (let name = names.pop(); name !== undefined; name = names.pop()) {
      if (spot.entry?.type !== "folder") fault ??= spot.entry ? "ENOTDIR" : "ENOENT";
      const folder = spot.absolute === "/" ? "" : spot.absolute;
      const next = name === ".." ? parentOf(folder) : name === "." ? folder : `${folder}/${name}`;
      spot = this.at(next);
      const { entry } = spot;
      if (entry?.type !== "link" || !(followsLast || names.length > 0)) continue;
      if (++links > MOST_LINKS) return { ...spot, entry: undefined, fault: "ELOOP" };
      names.push(...namesIn(entry.target));
      spot = this.at(entry.target.startsWith("/") ? "" : folder);
    }
    return fault ? { ...spot, entry: undefined, fault } : spot;
  }
}

/** The last comes first. */
function namesIn(path: string): string[] {
  const real = isWithin(path, DATA_FOLDER) ? WORKSPACE + path.slice(DATA_FOLDER.length) : path;
  return real.split("/").filter(Boolean).reverse();
}
