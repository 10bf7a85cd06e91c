import { strFromU8, type UnzipFileInfo, unzipSync, Zip, ZipDeflate, ZipPassThrough } from "fflate";

export interface PathedFile {
  path: string;
  data: Blob;
}

export const MAX_ZIP_ENTRIES = 20_000;
export const MAX_UNZIPPED_BYTES = 2 ** 30;

const [STORED, DEFLATED] = [0, 8];

class ZipRefusal extends Error {}

/** What macOS and Windows leave in folders. */
export function isSystemLitter(path: string): boolean {
  return /(^|\/)(__MACOSX(\/|$)|(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$)/.test(path);
}

/** Gives every file or none. Its directory is checked before anything is inflated. */
export async function readZip(zip: Blob, name: string): Promise<PathedFile[]> {
  try {
    if (zip.size > MAX_UNZIPPED_BYTES) throw new ZipRefusal("it is larger than 1 GB");
    const bytes = new Uint8Array(await zip.arrayBuffer());
    const checksums = checksumsOf(bytes, checkDirectory(bytes));
    // fflate inflates into a buffer of the declared size and never past it, so a false size costs no memory.
    return Object.entries(unzipSync(bytes, { filenameDecoder, filter: (entry) => isWanted(entry.name) })).map(
      ([path, data]) => {
        if (crc32(data) !== checksums.get(path)) throw new Error(`Wrong checksum: ${path}`);
        return { path: pathOf(path), data: new Blob([data as Uint8Array<ArrayBuffer>]) };
      },
    );
  } catch (cause) {
    const why = cause instanceof ZipRefusal ? cause.message : "it is not a zip file, is damaged, or needs a password";
    throw new Error(`Could not unpack ${name}: ${why}.`, { cause });
  }
}

/** Holds one file in memory at a time. */
export async function writeZip(files: AsyncIterable<PathedFile> | Iterable<PathedFile>): Promise<Blob> {
  const parts: Blob[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  });
  for await (const { path, data } of files) {
    const entry = new ZipDeflate(path, { level: 3 });
    zip.add(entry);
    const reader = data.stream().getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) entry.push(next.value);
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  return new Blob(parts);
}

/** Gives the names of all entries, in order. */
function checkDirectory(bytes: Uint8Array): string[] {
  const names: string[] = [];
  let total = 0;
  const check = ({ name, size, originalSize, compression }: UnzipFileInfo) => {
    total += Math.max(size, originalSize);
    if (names.push(name) > MAX_ZIP_ENTRIES) throw new ZipRefusal(`it holds more than ${MAX_ZIP_ENTRIES} files`);
    if (total > MAX_UNZIPPED_BYTES) throw new ZipRefusal("it unpacks to more than 1 GB");
    if (compression !== STORED && compression !== DEFLATED) {
      throw new ZipRefusal("it needs a password, or is compressed by another method than Deflate");
    }
    // Deflate never grows data by much, so this is a bomb that hides its size, or a header of encryption.
    if (compression === STORED ? size !== originalSize : size > originalSize * 1.15 + 64) throw new Error("False size");
    if (isWanted(name)) pathOf(name);
    return false;
  };
  unzipSync(bytes, { filenameDecoder, filter: check });
  return names;
}

/** fflate neither checks nor reports these. The directory ends the file, with a signature before each entry. */
function checksumsOf(bytes: Uint8Array, names: string[]): Map<string, number> {
  const [SIGNATURE, CHECKSUM_OFFSET] = [0x02014b50, 16];
  const view = new DataView(bytes.buffer);
  const found: number[] = [];
  for (let at = bytes.length - 4; found.length < names.length; at--) {
    if (view.getUint32(at, true) === SIGNATURE) found.push(view.getInt32(at + CHECKSUM_OFFSET, true));
  }
  return new Map(names.map((name) => [name, found.pop() as number]));
}

function crc32(data: Uint8Array): number {
  const entry = new ZipPassThrough("");
  entry.ondata = () => {};
  entry.push(data, true);
  return entry.crc | 0;
}

function isWanted(name: string): boolean {
  return !/[\\/]$/.test(name) && !isSystemLitter(name.replaceAll("\\", "/"));
}

function pathOf(name: string): string {
  const segments = name.split(/[\\/]/);
  if (segments.includes("..")) throw new ZipRefusal(`the path ${JSON.stringify(name)} leads outside it`);
  return segments.filter((segment) => segment !== "" && segment !== ".").join("/");
}

/** The upper half of code page 437, which the zip format prescribes and TextDecoder lacks. */
const CP437 =
  "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
  "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";

/** For names without the flag that says UTF-8. macOS means UTF-8 all the same, and Windows its DOS code page. */
function filenameDecoder(encoded: Uint8Array): string {
  const name = strFromU8(encoded);
  if (!name.includes("\ufffd")) return name;
  return Array.from(encoded, (byte) => CP437[byte - 128] ?? String.fromCharCode(byte)).join("");
}
