// The channel is one lasting, two-way stream of messages between the host and a worker. It shares its port with the
// host's Comlink calls, so a message and a reply arrive in the order in which they were sent.

import type { FileChange, GuestChange } from "./file-changes.js";
import type { GuestRequest, NameChanges, Reply, RunOutcome } from "./kernel.js";
import type { GuestOutput } from "./outputs.js";

/** One message on the channel. The port carries them in arrays. */
export interface Envelope {
  topic: string;
  /** The run whose code, or whose timer, task or listener, sent it. See `RunRequest.runId`. */
  parentRunId?: number;
  json: string;
  /** The binary parts of the body, to which `json` refers by index. */
  buffers: (Uint8Array | ArrayBuffer | Blob)[];
}

/** What `Context.send` and the guest's `send` carry. The topic is the user's own, and the data stays JSON text. */
export interface Message {
  topic: string;
  json: string;
  buffers: Uint8Array[];
}

/** A message on its way to the guest's listeners. */
export interface Delivery {
  deliveryId: number;
  message: Message;
  /** What others changed in the workspace. */
  files: FileChange[];
  /** How to stop the listeners, as in `RunRequest`. During a run they share the run's deadline and signal instead. */
  signalUrl: string;
  /** null is no limit, since JSON has no Infinity. */
  timeoutMs: number | null;
}

/** What a worker sends, by topic. */
export interface GuestTopics {
  /** A run or a delivery has reached the worker, which was therefore not hung. */
  started: null;
  /** The names that the cell's code assigns. They are sent before it runs, in case its worker never reports again. */
  assigns: string[];
  output: GuestOutput[];
  /** The output of an earlier run's thread, which the run under way does not overhear. */
  aside: GuestOutput[];
  request: { requestId: number; request: GuestRequest };
  message: Message;
  /** The listeners have been called. `unfinished` says that some are async, and that `finished` will follow. */
  delivered: { deliveryId: number; names: NameChanges; files: GuestChange[]; unfinished: boolean };
  finished: NameChanges;
  /** Whether a library is being imported, which a stop must wait for. */
  importing: boolean;
  /** How a stopped run will end, once the import that it is in has finished. */
  lingering: RunOutcome;
  /** The commands that are running in the background, whenever that has changed. */
  commands: string[];
  /** The engine is beyond use, for this reason. */
  fatal: string;
}

/** What the host sends, by topic. */
export interface HostTopics {
  answer: { requestId: number; reply: Reply };
  delivery: Delivery;
}

// A worker shares `JSON` with guest code, which may replace its functions.
const { parse, stringify } = JSON;
const BUFFER = "\0buffer";

export function seal(topic: string, body: unknown, parentRunId?: number): Envelope {
  const buffers: Envelope["buffers"] = [];
  // Reading from the holder passes over a `toJSON` that guest code has put on a built-in prototype.
  const json = stringify(body, function (this: Record<string, unknown>, key) {
    const value = this[key];
    const isBinary = value instanceof Uint8Array || value instanceof ArrayBuffer || value instanceof Blob;
    return isBinary ? { [BUFFER]: buffers.push(value) - 1 } : value;
  });
  return { topic, parentRunId, json, buffers };
}

/** Gives the body, unchecked. It throws if the text is not JSON. */
export function unseal({ json, buffers }: Envelope): unknown {
  if (buffers.length === 0) return parse(json);
  return parse(json, (_, value) => (typeof value?.[BUFFER] === "number" ? buffers[value[BUFFER]] : value));
}

/** What a message counts against `limits.messageBytes`. */
export function sizeOf({ json, buffers }: Pick<Message, "json" | "buffers">): number {
  return buffers.reduce((sum, { byteLength }) => sum + byteLength, json.length);
}
