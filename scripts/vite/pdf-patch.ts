import { patchLibrary } from "./library-patch.js";

export const pdfPatches = [
  patchLibrary("@embedpdf/pdfium/dist/index.browser.js", [
    { why: "A classic script has no address", find: "var _scriptName = import.meta.url;", replace: "var _scriptName;" },
    { why: "It is given its WebAssembly", find: "new URL('pdfium.wasm', import.meta.url).href", replace: '""' },
  ]),
  patchLibrary("jpeg-js/lib/encoder.js", [
    { why: "A worker has no Buffer", find: "return Buffer.from(byteout);", replace: "return new Uint8Array(byteout);" },
  ]),
];
