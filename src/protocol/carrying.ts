// How variables pass from one build to another. The two ends of each exchange here may be of different releases, so
// this is a stored format: add optional fields, but change and remove none.

/**
 * The version of a JavaScript checkpoint's form and of a Python parcel's. A build reads all earlier ones. Raise it with
 * any change that an earlier build would misread.
 */
export const CARRY_FORMAT = 1;

/** What a checkpoint notes so that another build can take its variables. */
export interface Carry {
  format: number;
  /** Set on a heap, which only its own engine can read: the sha256 of each of that engine's runtime files, by name. */
  core?: Record<string, string>;
}

/** A part of the work that runs guest code, and so may never end. */
export interface CarryStep {
  /** Of a variable, or of a module. */
  name: string;
  /** The name of a variable's type. */
  kind: string;
  /** It is an import. */
  isSlow?: boolean;
}

/** `begin` gives the steps. Any of them may be left out, which costs its variable. */
export type CarryCall<From> = ({ do: "begin" } & From) | { do: "take"; step: number } | { do: "end" };

/** What the old engine boots from. */
export interface OldState {
  core: Record<string, Blob>;
  base?: Blob;
  checkpoint: Blob;
  pieces?: { id: string; size: number; data?: Blob }[];
  wheels: { sha256: string; data: Blob }[];
}

/** Posted, one at a time, on the port that comes with a Python worker's first message. It gets no other message. */
export interface PackRequest {
  pack: CarryCall<OldState>;
}

/**
 * `value` is the steps for `begin`, and the parcel, a Blob, for `end`. That is as untrusted as the checkpoint, and only
 * the same context's next worker reads it.
 */
export type PackReply = { value: unknown } | { failure: string };
