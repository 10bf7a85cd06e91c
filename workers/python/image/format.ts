// An image is, in this order and each padded to whole words:
//   header       the sizes of the next three parts, then their checksum
//   manifest     JSON
//   hashes       one for each page of the heap, stored here or not
//   attachments  the bytes of files, which the manifest points into
//   pages        those that `manifest.runs` lists, each checked against its hash

import { readBlob } from "../files/sources.js";
import type { LinkLog } from "../pyodide/linker.js";
import type { SavedReferences } from "../pyodide/references.js";
import type { SavedFiles } from "./files.js";
import { hash, PAGE_BYTES, PageHashes, type PageRuns, wordsOf } from "./pages.js";

const HEADER_BYTES = 20;

export interface Manifest {
  id: string;
  /** The image that holds the pages which this one leaves out. */
  baseId?: string;
  runs: PageRuns;
  heapBytes: number;
  /** The monotonic and the wall clock, when it was made. */
  clocks: [monotonic: number, wall: number];
  links: LinkLog;
  references: SavedReferences;
  files: SavedFiles;
}

export interface ImageHead {
  manifest: Manifest;
  hashes: PageHashes;
  attachments: Uint8Array;
}

export interface Image extends ImageHead {
  pages: Uint8Array;
}

export function encodeImage(
  manifest: Manifest,
  hashes: PageHashes,
  attachments: Uint8Array[],
  heap: Uint8Array<ArrayBuffer>,
): Blob {
  const parts = [
    [new TextEncoder().encode(JSON.stringify(manifest))],
    [new Uint8Array(hashes.words.buffer)],
    attachments,
  ];
  const sizes = parts.map((pieces) => pieces.reduce((sum, piece) => sum + piece.length, 0));
  const offsets = offsetsOf(sizes);
  const head = new Uint8Array(offsets[3]);
  for (const [index, pieces] of parts.entries()) {
    let at = offsets[index] as number;
    for (const piece of pieces) {
      head.set(piece, at);
      at += piece.length;
    }
  }
  wordsOf(head).set([...sizes, ...checksum(head)]);
  const pages = manifest.runs.map(([first, count]) => heap.subarray(first * PAGE_BYTES, (first + count) * PAGE_BYTES));
  return new Blob([head, ...pages]);
}

/** Reads all but the pages. */
export function readHead(blob: Blob): ImageHead {
  const [, , , end] = offsetsOf(sizesIn(readBlob(blob.slice(0, HEADER_BYTES))));
  return decodeHead(readBlob(blob.slice(0, end)));
}

export async function readImage(blob: Blob): Promise<Image> {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const head = decodeHead(bytes);
  const pages = bytes.subarray(offsetsOf(sizesIn(bytes))[3]);
  const words = wordsOf(pages);
  const found = PageHashes.forPages(head.hashes.count);
  let index = 0;
  for (const [first, count] of head.manifest.runs) {
    for (let page = first; page < first + count; page++) {
      found.compute(page, words, index++);
      if (!found.matches(head.hashes, page)) throw damaged();
    }
  }
  if (index * PAGE_BYTES !== pages.length) throw damaged();
  return { ...head, pages };
}

function decodeHead(bytes: Uint8Array<ArrayBuffer>): ImageHead {
  const sizes = sizesIn(bytes);
  const [manifestAt, hashesAt, attachmentsAt, end] = offsetsOf(sizes);
  if (end > bytes.length) throw damaged();
  const header = wordsOf(bytes);
  if (checksum(bytes.subarray(0, end)).some((word, index) => word !== header[3 + index])) throw damaged();
  return {
    manifest: JSON.parse(new TextDecoder().decode(bytes.subarray(manifestAt, manifestAt + sizes[0]))),
    hashes: new PageHashes(new Int32Array(bytes.buffer.slice(hashesAt, attachmentsAt))),
    attachments: bytes.subarray(attachmentsAt, end),
  };
}

function sizesIn(bytes: Uint8Array): [number, number, number] {
  if (bytes.length < HEADER_BYTES) throw damaged();
  const [manifest = 0, hashes = 0, attachments = 0] = new Uint32Array(bytes.buffer, 0, 3);
  if (manifest === 0) throw damaged();
  return [manifest, hashes, attachments];
}

/** Where the manifest, the hashes, the attachments and the pages begin. */
function offsetsOf([manifest = 0, hashes = 0, attachments = 0]: number[]): [number, number, number, number] {
  const padded = (size: number) => Math.ceil(size / 4) * 4;
  const hashesAt = HEADER_BYTES + padded(manifest);
  const attachmentsAt = hashesAt + padded(hashes);
  return [HEADER_BYTES, hashesAt, attachmentsAt, attachmentsAt + padded(attachments)];
}

function checksum(head: Uint8Array): Int32Array {
  const result = new Int32Array(2);
  hash(wordsOf(head), HEADER_BYTES / 4, head.length / 4, result, 0);
  return result;
}

function damaged(): Error {
  return new Error("The saved image is damaged");
}
