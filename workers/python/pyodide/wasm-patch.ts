// The one change to pyodide.asm.wasm, made as it loads.
//
// CPython frees a long chain of objects, such as a linked list, by recursion, and puts the rest off once the C stack is
// nearly full. Here that recursion takes next to nothing from the C stack and overflows the browser's own instead, which
// is fatal from about 3,000 links. So `_Py_Dealloc` is made to take 256 bytes, which it gives back as it returns. The
// instructions replace its call to a reference tracer, which tracemalloc ignores.

const OFFSET = 1_117_229;
const ORIGINAL = "41c0adc601280200220104402000410141c4adc60128020020011101001a0b";
/** local.get 6 (the stack pointer); i32.const 256; i32.sub; global.set 280 */
const REPLACEMENT = "2006 418002 6b 249802";
const NOP = 1;

function bytesOf(hex: string): number[] {
  return (hex.match(/\w\w/g) ?? []).map((pair) => Number.parseInt(pair, 16));
}

export function patchWasm(wasm: Blob): Blob {
  const patch = new Uint8Array(bytesOf(ORIGINAL).length).fill(NOP);
  patch.set(bytesOf(REPLACEMENT));
  return new Blob([wasm.slice(0, OFFSET), patch, wasm.slice(OFFSET + patch.length)]);
}

/** Fails the build if the patch no longer fits. Workers need no such check, as the host verifies the file's hash. */
export function checkWasmPatch(wasm: Uint8Array): void {
  if (bytesOf(ORIGINAL).some((byte, index) => wasm[OFFSET + index] !== byte)) {
    throw new Error("The patch of _Py_Dealloc no longer applies to pyodide.asm.wasm");
  }
}
