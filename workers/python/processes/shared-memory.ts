import type { Patch, Region } from "../../system/calls.js";
import type { Heap } from "../pyodide/heap.js";

/**
 * One side's view of the memory behind `multiprocessing.Value` and `Array`. Workers share none on a static host, so
 * each side sends the bytes that it has changed along with its calls and replies, which is where locks change hands.
 * A fork has its parent's addresses, so they mean the same on both sides.
 */
export class SharedMemory {
  /** Each region as the other side has it. */
  readonly #agreed: Map<number, Uint8Array>;

  /** `like` is the view of the parent, when that is itself a child. */
  constructor(
    private readonly heap: Heap,
    regions: Region[],
    like?: SharedMemory,
  ) {
    const copy = ([at, length]: Region) => (like ? like.#agreed.get(at)?.slice() : heap.bytes.slice(at, at + length));
    this.#agreed = new Map(regions.map((region) => [region[0], copy(region) ?? new Uint8Array()]));
  }

  takeChanges(): Patch[] {
    const patches: Patch[] = [];
    for (const [address, agreed] of this.#agreed) {
      const now = this.heap.bytes.subarray(address, address + agreed.length);
      for (let at = 0; at < now.length; at++) {
        if (now[at] === agreed[at]) continue;
        const from = at;
        while (at < now.length && now[at] !== agreed[at]) at++;
        patches.push([address + from, now.slice(from, at)]);
      }
      agreed.set(now);
    }
    return patches;
  }

  apply(patches: Patch[]): void {
    for (const [at, bytes] of patches) {
      for (const [address, agreed] of this.#agreed) {
        if (at < address || at + bytes.length > address + agreed.length) continue;
        agreed.set(bytes, at - address);
        this.heap.bytes.set(bytes, at);
      }
    }
  }
}
