/** A 64-bit hash of bytes that start at a word boundary. Two inputs that differ in one word never collide. */
export function checksum(bytes: Uint8Array): [low: number, high: number] {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  let low = bytes.subarray(words.byteLength).reduce((tail, byte) => (tail << 8) | byte, 0);
  let high = bytes.length;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as number;
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + word, 0x85ebca77);
    high = (high << 13) | (high >>> 19);
  }
  return [low >>> 0, high >>> 0];
}

export function digestOf(bytes: Uint8Array): string {
  return checksum(bytes).join("-");
}

export function damaged(): Error {
  return new Error("The saved image is damaged");
}
