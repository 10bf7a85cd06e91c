import { deflateSync, gunzipSync, gzipSync, inflateSync, unzlibSync, zlibSync } from "fflate";
import { Transform } from "readable-stream";
import { bytesOf, withCallback } from "../conventions.js";
import { coded, unavailable } from "../errors.js";
import { Buffer } from "./buffer.js";

type Codec = (bytes: Uint8Array, options: object) => Uint8Array;

const CODECS: Record<string, Codec> = {
  gzip: (bytes, options) => gzipSync(bytes, { ...options, mtime: 0 }),
  gunzip: (bytes) => gunzipSync(bytes),
  deflate: zlibSync,
  inflate: (bytes) => unzlibSync(bytes),
  deflateRaw: deflateSync,
  inflateRaw: (bytes) => inflateSync(bytes),
  unzip: (bytes) => (bytes[0] === 0x1f ? gunzipSync(bytes) : unzlibSync(bytes)),
};

/** One codec's three forms. The stream gives its output when its input has ended. */
function formsOf([name, codec]: [string, Codec]): [string, unknown][] {
  function convert(data: unknown, { level = -1 } = {}): Buffer {
    const bytes = bytesOf(data);
    try {
      return Buffer.from(codec(bytes, { level: level < 0 ? 6 : level }));
    } catch (error) {
      throw coded("Z_DATA_ERROR", (error as Error).message);
    }
  }
  function createStream(options?: object): Transform {
    const chunks: Buffer[] = [];
    return new Transform({
      transform(chunk, _, done) {
        chunks.push(chunk);
        done();
      },
      flush: (done) => withCallback(convert)(Buffer.concat(chunks), options, done),
    });
  }
  return [
    [`${name}Sync`, convert],
    [name, withCallback(convert)],
    [`create${name.replace(/^./, (first) => first.toUpperCase())}`, createStream],
  ];
}

export default {
  ...Object.fromEntries(Object.entries(CODECS).flatMap(formsOf)),
  constants: { Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1 },
  ...unavailable(
    "zlib",
    "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress createBrotliDecompress",
    "only gzip and deflate are built in",
  ),
};
