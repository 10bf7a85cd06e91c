/** Detects damage and edits, not forgery. A sandboxed worker has no `crypto.subtle`. */
export function checksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash >>> 0;
}

export function textChecksum(text: string): number {
  return checksum(new TextEncoder().encode(text));
}
