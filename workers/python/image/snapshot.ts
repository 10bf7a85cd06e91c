import type { SaveRequest, Snapshot } from "../../../src/protocol/kernel.js";
import type { Wheel } from "../../../src/protocol/packages.js";
import { isWithin } from "../../../src/protocol/paths.js";
import { WORKSPACE } from "../files/workspace.js";
import type { Heap } from "../pyodide/heap.js";
import type { Pyodide } from "../pyodide/pyodide.js";
import { restoreFiles, saveFiles } from "./files.js";
import { encodeImage, type Image, type Manifest, readHead } from "./format.js";
import { PAGE_BYTES, PageHashes, wordsOf } from "./pages.js";

/**
 * Makes an image of the interpreter, without running Python or changing anything. No Python call may be under way or
 * suspended. It throws if the state is over `maxBytes`, or uses an extension that is not installed.
 */
export function takeSnapshot(pyodide: Pyodide, bridge: object, { base, maxBytes }: SaveRequest): Snapshot {
  const { heap, files, linker } = pyodide;
  for (const path of linker.libraries) {
    if (path.startsWith("/") && (isWithin(path, WORKSPACE) || !files.find(path))) {
      throw new Error(`The compiled extension ${path} is in use but is not part of an installed package`);
    }
  }
  const parent = base && readHead(base);
  const { saved, attachments } = saveFiles(files);
  let size = attachments.reduce((sum, bytes) => sum + bytes.length, 0);

  const hashes = PageHashes.forPages(Math.ceil(heap.top / PAGE_BYTES));
  const words = wordsOf(heap.bytes);
  const isStack = stackTest(heap);
  const runs = hashes.runsWhere((page) => {
    if (isStack(page)) return false;
    hashes.compute(page, words);
    if (hashes.isZero(page) || parent?.hashes.matches(hashes, page)) return false;
    size += PAGE_BYTES;
    if (size > maxBytes) throw new Error(`The state is over the limit of ${Math.round(maxBytes / 2 ** 20)} MB`);
    return true;
  });

  const manifest: Manifest = {
    id: crypto.getRandomValues(new Uint32Array(4)).join("-"),
    baseId: parent?.manifest.id,
    runs,
    heapBytes: heap.bytes.length,
    clocks: [pyodide.clock, Date.now()],
    links: linker.save(),
    references: pyodide.references.save(bridge),
    files: saved,
  };
  return { image: encodeImage(manifest, hashes, attachments, heap.bytes), wheels: saved.wheels };
}

/** Makes an instance that has not started into a copy of the one that `image` was taken from. */
export function restoreSnapshot(
  pyodide: Pyodide,
  bridge: object,
  image: Image,
  base: Image | undefined,
  wheels: Wheel[],
): void {
  const { manifest } = image;
  if (manifest.baseId !== undefined && manifest.baseId !== base?.manifest.id) {
    throw new Error("The shared image that this state was saved against is gone");
  }
  const layers = base && manifest.baseId !== undefined ? [base, image] : [image];
  const [monotonic, wall] = manifest.clocks;
  pyodide.clock = monotonic + Math.max(0, Date.now() - wall);
  restoreFiles(pyodide.files, manifest.files, image.attachments, wheels);
  pyodide.heap.growTo(Math.max(...layers.map((layer) => layer.manifest.heapBytes)));
  pyodide.linker.replay(manifest.links, () => layHeap(pyodide.heap, layers, image.hashes));
  pyodide.resume(bridge, manifest.references);
}

function layHeap(heap: Heap, layers: Image[], hashes: PageHashes): void {
  const { bytes } = heap;
  for (const { manifest, pages } of layers) {
    let at = 0;
    for (const [first, count] of manifest.runs) {
      bytes.set(pages.subarray(at, at + count * PAGE_BYTES), first * PAGE_BYTES);
      at += count * PAGE_BYTES;
    }
  }
  const isStack = stackTest(heap);
  for (const [first, count] of hashes.runsWhere((page) => hashes.isZero(page) && !isStack(page))) {
    bytes.fill(0, first * PAGE_BYTES, (first + count) * PAGE_BYTES);
  }
}

function stackTest({ stack }: Heap): (page: number) => boolean {
  return (page) => page * PAGE_BYTES >= stack.from && (page + 1) * PAGE_BYTES <= stack.to;
}
