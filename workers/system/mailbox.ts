// How a reply reaches a worker that cannot return to its event loop, in a page with no shared memory. All that such a
// worker can do is read a blob: URL that it knows. So it is given a row of URLs beforehand, and the sender revokes those
// that spell, bit by bit, the address of the reply. Reading one reply takes about a tenth of a second.

import { isRevoked } from "../shared/stop-flag.js";
import { block } from "../shared/waiting.js";

/** A blob: URL ends in a UUID. */
const [ID_CHARS, ID_BITS] = [36, 128];
const LONGEST_NAP_MS = 20;
const LENGTH_BYTES = 4;

/** One URL for each bit, and last the one that says that they are ready. */
export type Flags = string[];

type Binary = Blob | ArrayBuffer | Uint8Array<ArrayBuffer>;

/** The sender's end. It holds one reply at a time. */
export class Mailbox {
  readonly #token = new Blob(["up"]);
  flags: Flags = Array.from({ length: ID_BITS + 1 }, () => URL.createObjectURL(this.#token));
  #replyUrl = "";
  #leftovers: Flags = [];

  send(value: unknown): void {
    const spent = this.flags;
    // Which flags will be spent depends on the reply's address, so the reply brings a whole new row.
    this.flags = spent.map(() => URL.createObjectURL(this.#token));
    this.clear();
    this.#replyUrl = URL.createObjectURL(pack([value, this.flags]));
    const id = BigInt(`0x1${this.#replyUrl.slice(-ID_CHARS).replaceAll("-", "")}`);
    this.#leftovers = spent;
    for (const [bit, url] of spent.entries()) if ((id >> BigInt(bit)) & 1n) URL.revokeObjectURL(url);
  }

  /** Frees the last reply, once it has been read or its reader has gone. */
  clear(): void {
    for (const url of [this.#replyUrl, ...this.#leftovers.splice(0)]) URL.revokeObjectURL(url);
  }
}

/** Blocks until the reply has come. Its bytes arrive as ArrayBuffers. It also gives the flags for the next. */
export function receive<T>(flags: Flags): [T, Flags] {
  const ready = flags[ID_BITS] as string;
  for (let nap = 1; !isRevoked(ready); nap = Math.min(2 * nap, LONGEST_NAP_MS)) block(nap);
  const id = flags.slice(0, ID_BITS).reduceRight((bits, url) => 2n * bits + BigInt(isRevoked(url)), 1n);
  const uuid = id.toString(16).replace(/^1(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const request = new XMLHttpRequest();
  request.open("GET", ready.slice(0, -ID_CHARS) + uuid, false);
  request.responseType = "arraybuffer";
  request.send();
  return unpack(request.response) as [T, Flags];
}

/** The length of the JSON, the JSON, and then the bytes to which it points. */
function pack(value: unknown): Blob {
  const parts: Binary[] = [];
  let size = 0;
  const text = JSON.stringify(value, (_, each) => {
    if (!(each instanceof Blob || each instanceof ArrayBuffer || each instanceof Uint8Array)) return each;
    const start = size;
    size += each instanceof Blob ? each.size : each.byteLength;
    parts.push(each as Binary);
    return { binary: [start, size] };
  });
  const json = new TextEncoder().encode(text);
  return new Blob([Uint32Array.of(json.length), json, ...parts]);
}

function unpack(packed: ArrayBuffer): unknown {
  const start = LENGTH_BYTES + (new Uint32Array(packed, 0, 1)[0] as number);
  const text = new TextDecoder().decode(new Uint8Array(packed).subarray(LENGTH_BYTES, start));
  return JSON.parse(text, (_, each) =>
    Array.isArray(each?.binary) ? packed.slice(start + each.binary[0], start + each.binary[1]) : each,
  );
}
