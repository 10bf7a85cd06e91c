// How a shipped image is arranged before it is gzipped. A heap mixes pointers, counts, hashes, text and bytecode word by
// word, which gzip handles badly. Sorted into a column for each kind, the same words take a seventh less.
//
// The packed form is a series of blocks. Each is the length of every column, and then the columns. The first column has a
// byte for each word: the word itself if it is small, and otherwise its kind, which says where the rest of it is.

/** A block takes a few milliseconds to unpack. */
const BLOCK_WORDS = 2 ** 19;

const SMALL = 240;
/** The kinds. A word fits several, and any that can hold it is right, so the bounds below decide only the size. */
const TEXT = 240;
const STATIC = 241;
const HASH = 242;
const OTHER = 243;
const NEAR = 244;
const HALF = 245;
const FAR = 246;
/** After the kinds come a column for each of the first four, which hold whole words, and one for each byte of the rest. */
const [NEAR_AT, HALF_AT, FAR_AT, COLUMNS] = [5, 6, 8, 11];
const HEADER_BYTES = 4 * COLUMNS;

/** Where CPython's own objects lie, such as the built-in types, and where the allocator's do. */
const STATICS = { from: 2.9e6, to: 4.2e6 };
const ALLOCATED = { from: 14e6, to: 2 ** 27 };

/** The image must be whole words, as all are. */
export function packImage(image: Uint8Array): Blob {
  const words = new Uint32Array(image.slice().buffer);
  const parts = [];
  for (let at = 0; at < words.length; at += BLOCK_WORDS) parts.push(...packBlock(words.subarray(at, at + BLOCK_WORDS)));
  return new Blob(parts);
}

/** Gives the image a part at a time. */
export function* unpackImage(packed: ArrayBuffer): Generator<Uint32Array<ArrayBuffer>> {
  const view = new DataView(packed);
  for (let at = 0; at < packed.byteLength; ) {
    const starts = [at + HEADER_BYTES];
    for (let column = 0; column < COLUMNS; column++)
      starts.push((starts[column] as number) + view.getUint32(at + 4 * column, true));
    yield unpackBlock(view, starts);
    at = starts[COLUMNS] as number;
  }
}

function packBlock(words: Uint32Array): (Uint8Array<ArrayBuffer> | Uint32Array<ArrayBuffer>)[] {
  const columns = Array.from({ length: COLUMNS }, (): number[] => []);
  const kinds = columns[0] as number[];
  let pointer = 0;
  for (const word of words) {
    const kind = kindOf(word, pointer, kinds);
    kinds.push(kind);
    if (kind < SMALL) continue;
    if (kind <= OTHER) for (const shift of [0, 8, 16, 24]) columns[1 + kind - TEXT]?.push(word >>> shift);
    else if (kind === NEAR) columns[NEAR_AT]?.push((word - pointer) / 8);
    else if (kind === HALF) for (const byte of [0, 1]) columns[HALF_AT + byte]?.push(word >>> (8 * byte));
    else for (const byte of [0, 1, 2]) columns[FAR_AT + byte]?.push(word >>> (3 + 8 * byte));
    if (kind === NEAR || kind === FAR) pointer = word;
  }
  return [Uint32Array.from(columns, ({ length }) => length), ...columns.map((column) => new Uint8Array(column))];
}

function kindOf(word: number, pointer: number, kinds: number[]): number {
  if (word < SMALL) return word;
  const last = kinds.at(-1) ?? 0;
  if (isText(word) && (word >= 2 ** 24 || last === TEXT)) return TEXT;
  if (word >= ALLOCATED.from && word < ALLOCATED.to && word % 8 === 0)
    return Math.abs(word - pointer) < 8 * 128 ? NEAR : FAR;
  if (word >= STATICS.from && word < STATICS.to && word % 4 === 0) return STATIC;
  if (word < 2 ** 16) return HALF;
  // A string has its type, then its length, then its hash.
  return last < SMALL && kinds.at(-2) === STATIC ? HASH : OTHER;
}

function isText(word: number): boolean {
  for (let rest = word; rest !== 0; rest >>>= 8) {
    const byte = rest & 255;
    if (byte > 126 || (byte < 32 && byte !== 10)) return false;
  }
  return true;
}

function unpackBlock(view: DataView, starts: number[]): Uint32Array<ArrayBuffer> {
  const [first = 0, end = 0] = starts;
  const wholes = Int32Array.from(starts.slice(1, NEAR_AT));
  let [near = 0, half = 0, halfEnd = 0, far = 0, farEnd = 0] = starts.slice(NEAR_AT);
  const [halves, fars] = [halfEnd - half, farEnd - far];
  const words = new Uint32Array(end - first);
  let pointer = 0;
  for (let index = 0; index < words.length; index++) {
    const kind = view.getUint8(first + index);
    if (kind < SMALL) words[index] = kind;
    else if (kind <= OTHER) {
      const at = wholes[kind - TEXT] as number;
      wholes[kind - TEXT] = at + 4;
      words[index] = view.getUint32(at, true);
    } else if (kind === HALF) {
      words[index] = view.getUint8(half) | (view.getUint8(half + halves) << 8);
      half++;
    } else if (kind === NEAR) {
      pointer += 8 * view.getInt8(near++);
      words[index] = pointer;
    } else {
      pointer = (view.getUint8(far) << 3) | (view.getUint8(far + fars) << 11) | (view.getUint8(far + 2 * fars) << 19);
      words[index] = pointer;
      far++;
    }
  }
  return words;
}
