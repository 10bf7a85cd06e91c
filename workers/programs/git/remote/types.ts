import type { Repository } from "../repository.js";

export interface Source {
  /** Ids by full name, and by "HEAD". Every name is a valid one. */
  refs: Map<string, string>;
  /** What each annotated tag leads to. */
  peeled: Map<string, string>;
  /** The ref that HEAD stands for, if that is known. */
  head?: string;
  /** Brings these objects with all that they lead to, or with only `depth` commits of history. It moves no ref. */
  download(repository: Repository, wanted: string[], depth?: number): Promise<void>;
}
