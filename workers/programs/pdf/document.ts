// A PDF file, as PDFium reads it. Each command has an instance of its own, which goes whole when the command ends.

import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import wasm from "@embedpdf/pdfium/pdfium.wasm";
import { Failure } from "../../system/errors.js";

const ERROR_PASSWORD = 4;
const WITH_ANNOTATIONS = 0x01;
const AS_RGB = 0x10;
const WHITE = 0xffffffff;
/** A crop box is cut to the media box, so this one stands for that. */
const EVERYWHERE = [-1e7, -1e7, 1e7, 1e7] as const;
/** PDFium's own fonts have no Chinese, Japanese or Korean, which start here. */
const CJK = /[\u2e80-\ud7af]/;

export interface Glyph {
  text: string;
  /** How many quarter turns its line is from upright. The rest is measured as if the page were turned to match. */
  turns: number;
  left: number;
  right: number;
  /** Of its baseline. It grows downwards. */
  base: number;
  size: number;
}

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

let compiled: WebAssembly.Module | undefined;

/** PDFium, with a little room for what its calls give back through pointers. */
class Library {
  readonly scratch: number;

  constructor(readonly calls: WrappedPdfiumModule) {
    this.scratch = this.allocate(32);
  }

  get memory(): ArrayBuffer {
    return (this.calls.pdfium as unknown as { HEAPU8: Uint8Array<ArrayBuffer> }).HEAPU8.buffer;
  }

  allocate(size: number): number {
    const address = this.calls.pdfium.wasmExports.malloc(size || 1);
    if (!address) throw new Failure("out of memory");
    return address;
  }

  /** The numbers that a call wrote to `scratch`. */
  floats(): [number, number, number, number] {
    return [...new Float32Array(this.memory, this.scratch, 4)] as never;
  }
}

export async function openDocument(bytes: Uint8Array, password = ""): Promise<PdfDocument> {
  compiled ??= new WebAssembly.Module(wasm);
  const calls = await init({
    instantiateWasm(imports, receive) {
      const instance = new WebAssembly.Instance(compiled as WebAssembly.Module, imports);
      receive(instance);
      return instance.exports;
    },
  });
  calls.PDFiumExt_Init();
  const library = new Library(calls);
  const address = library.allocate(bytes.length);
  new Uint8Array(library.memory).set(bytes, address);
  const handle = calls.FPDF_LoadMemDocument(address, bytes.length, password);
  if (handle) return new PdfDocument(library, handle);
  throw new Failure(
    calls.FPDF_GetLastError() === ERROR_PASSWORD ? "Incorrect password" : "Not a PDF file, or a damaged one",
  );
}

export class PdfDocument {
  readonly pageCount: number;

  constructor(
    private readonly library: Library,
    private readonly handle: number,
  ) {
    this.pageCount = library.calls.FPDF_GetPageCount(handle);
  }

  get facts() {
    const { calls, scratch } = this.library;
    calls.FPDF_GetFileVersion(this.handle, scratch);
    return {
      version: (new DataView(this.library.memory).getInt32(scratch, true) / 10).toFixed(1),
      isTagged: calls.FPDFCatalog_IsTagged(this.handle),
      form: ["none", "AcroForm", "XFA", "XFA"][calls.FPDF_GetFormType(this.handle)],
      isEncrypted: calls.FPDF_GetSecurityHandlerRevision(this.handle) >= 0,
    };
  }

  /** An entry of the document's information, such as "Title". */
  info(name: string): string {
    const { calls } = this.library;
    const size = calls.FPDF_GetMetaText(this.handle, name, 0, 0);
    const address = this.library.allocate(size);
    calls.FPDF_GetMetaText(this.handle, name, address, size);
    return new TextDecoder("utf-16le").decode(this.library.memory.slice(address, address + Math.max(0, size - 2)));
  }

  /** Pages count from 1. */
  withPage<T>(number: number, box: "media" | "crop", use: (page: Page) => T): T {
    const { calls } = this.library;
    const handle = calls.FPDF_LoadPage(this.handle, number - 1);
    if (!handle) throw new Failure(`page ${number} is damaged`);
    if (box === "media") calls.FPDFPage_SetCropBox(handle, ...EVERYWHERE);
    const result = use(new Page(this.library, handle));
    calls.FPDF_ClosePage(handle);
    return result;
  }
}

export class Page {
  /** In points, as the page is shown. */
  readonly width: number;
  readonly height: number;
  /** In degrees. */
  readonly rotation: number;

  constructor(
    private readonly library: Library,
    private readonly handle: number,
  ) {
    this.width = library.calls.FPDF_GetPageWidthF(handle);
    this.height = library.calls.FPDF_GetPageHeightF(handle);
    this.rotation = library.calls.FPDFPage_GetRotation(handle) * 90;
  }

  /** What is written on the page, in the order in which it was drawn. */
  glyphs(): Glyph[] {
    const { library } = this;
    const { calls, scratch } = library;
    calls.FPDF_GetPageBoundingBox(this.handle, scratch);
    const [pageLeft, pageTop, pageRight, pageBottom] = library.floats();
    return this.#characters((text, index, character) => {
      calls.FPDFText_GetLooseCharBox(text, index, scratch);
      const [left, top, right, bottom] = library.floats();
      if (right < pageLeft || left > pageRight || top < pageBottom || bottom > pageTop) return [];
      calls.FPDFText_GetMatrix(text, index, scratch);
      const [a, b, c, d] = library.floats();
      calls.FPDFText_GetCharOrigin(text, index, scratch, scratch + 8);
      const [x = 0, y = 0] = new Float64Array(library.memory, scratch, 2);
      const turns = (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + 4) % 4;
      const [start, end, base] = [
        [left, right, -y],
        [bottom, top, x],
        [-right, -left, y],
        [-top, -bottom, -x],
      ][turns] as [number, number, number];
      const size = Math.abs(calls.FPDFText_GetFontSize(text, index)) * Math.hypot(c, d) || 1;
      return [{ text: character, turns, left: start, right: end, base, size }];
    });
  }

  /** Whether it has text that cannot be drawn, since neither the file nor PDFium has a font for it. */
  lacksFont(): boolean {
    const { calls } = this.library;
    const isEmbedded = (text: number, index: number) =>
      calls.FPDFFont_GetIsEmbedded(calls.FPDFTextObj_GetFont(calls.FPDFText_GetTextObject(text, index)));
    return this.#characters((text, index, it) => (CJK.test(it) && !isEmbedded(text, index) ? [it] : [])).length > 0;
  }

  /** Scales the page to `whole`, and gives the red, green, blue and one unused byte for each pixel of `area`. */
  draw(whole: Pick<Area, "width" | "height">, { x, y, width, height }: Area, withAnnotations: boolean): Uint8Array {
    const { calls } = this.library;
    const bitmap = calls.FPDFBitmap_Create(width, height, 0);
    if (!bitmap) throw new Failure("out of memory");
    calls.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    const flags = AS_RGB | (withAnnotations ? WITH_ANNOTATIONS : 0);
    calls.FPDF_RenderPageBitmap(bitmap, this.handle, -x, -y, whole.width, whole.height, 0, flags);
    const address = calls.FPDFBitmap_GetBuffer(bitmap);
    const pixels = new Uint8Array(this.library.memory, address, 4 * width * height).slice();
    calls.FPDFBitmap_Destroy(bitmap);
    return pixels;
  }

  /** Passes over the spaces and line ends that PDFium makes up. */
  #characters<T>(read: (text: number, index: number, character: string) => T[]): T[] {
    const { calls } = this.library;
    const text = calls.FPDFText_LoadPage(this.handle);
    const found = Array.from({ length: calls.FPDFText_CountChars(text) }, (_, index) => {
      if (calls.FPDFText_IsGenerated(text, index)) return [];
      const code = calls.FPDFText_IsHyphen(text, index) ? 0x2d : calls.FPDFText_GetUnicode(text, index);
      return code > 0 && code <= 0x10ffff ? read(text, index, String.fromCodePoint(code)) : [];
    });
    calls.FPDFText_ClosePage(text);
    return found.flat();
  }
}
