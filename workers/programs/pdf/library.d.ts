declare module "@embedpdf/pdfium/pdfium.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "jpeg-js/lib/encoder.js" {
  /** The data has four bytes for each pixel. */
  export default function encode(
    image: { data: Uint8Array; width: number; height: number },
    quality: number,
  ): { data: Uint8Array };
}
