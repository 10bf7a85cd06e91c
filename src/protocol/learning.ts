// What a Python worker and the host say to each other so that imports which a site has seen before take less time.

/** Stands for the standard library's zip file, where a wheel is named by its sha256. */
export const STANDARD_ARCHIVE = "stdlib";

/** What a worker had to do the slow way. It is only a hint: whatever is kept is made again by a clean worker. */
export interface Lesson {
  /** The files that it compiled: for each archive, their offsets in it. */
  sources: Record<string, number[]>;
  sourceBytes: number;
  /** Modules that were each slow to import. */
  slow: string[];
  /** The libraries that the context's first import asked for together, if that was slow. */
  opening: string[];
}

/** The answer to "bytecode" has a pack for each of the worker's archives that has one. */
export type LearningRequest = { kind: "bytecode" } | ({ kind: "lesson" } & Lesson);

/** A cell that has touched nothing but its own variables, and so can be run again in another worker. */
export interface PlainCell {
  code: string;
  executionCount: number;
  folder?: string;
}

/** The host's own jobs for a worker. Each gives its `product`. */
export type Chore =
  /** Gives the data of `pack`, with the bytecode of these files added. It runs none of them. */
  | { kind: "compile"; archive: Blob; offsets: number[]; pack?: Blob }
  /** Imports the modules ahead of a shared image, and gives a `Study`. It fails if copies must not share the outcome. */
  | { kind: "study"; modules: string[] }
  /** Gives a `Survey` of a cell that is about to run, or null if the context can no longer change workers. */
  | { kind: "survey"; code: string; folder?: string; sought: string[] }
  /** Gives the digest of the variables that the cells leave. */
  | { kind: "replay"; cells: PlainCell[]; exitCode: number };

export interface Product {
  json: string;
  data?: Blob;
}

export interface Study {
  /** The top-level modules and the files in the working directory that the imports looked for, found or not. */
  sought: string[];
  moduleCount: number;
  memoryMb: number;
}

export interface Survey {
  /** The libraries that the cell imports before it does anything that they could notice, with their parents. */
  modules: string[];
  /** The top-level modules that the cell would fetch. */
  missing: string[];
  /** Those of `sought` that the workspace has. */
  local: string[];
  installed: Record<string, string>;
  cells: PlainCell[];
  digest: string;
  /** Of the last command among the cells. */
  exitCode: number;
}
