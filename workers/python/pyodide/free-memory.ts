// The layout of a chunk in dlmalloc, which is Emscripten's allocator.
const HEAD = 4;
const FLAGS = 7;
const IN_USE = 2;
/** A free chunk keeps its links in its first bytes. */
const LINKS = 32;

/**
 * Zeroes what freed chunks still hold, which is a fifth of a new interpreter's heap and would otherwise be downloaded.
 * It changes nothing unless the chunks lead exactly from `base` to `top`.
 */
export function wipeFreeMemory(bytes: Uint8Array, base: number, top: number): void {
  const view = new DataView(bytes.buffer);
  const free: [from: number, to: number][] = [];
  let at = base;
  while (at < top) {
    const head = view.getUint32(at + HEAD, true);
    const size = head - (head & FLAGS);
    if (size === 0) return;
    if (!(head & IN_USE)) free.push([at + LINKS, at + size]);
    at += size;
  }
  if (at === top) for (const [from, to] of free) bytes.fill(0, from, to);
}
