import { type UnzipFileInfo, unzipSync } from "fflate";
import { messageOf, SandboxError } from "../../protocol/errors.js";
import { limits } from "../../protocol/limits.js";
import { normalizeName } from "../../protocol/package-name.js";

const [STORED, DEFLATED] = [0, 8];
const METADATA = /^[^/]+\.dist-info\/METADATA$/;
/** A wheel's `.data/data` folder is unpacked at the root, beside these. */
const RESERVED = /^[^/]+\.data\/data\/+(\.\/+)*(workspace|dev|proc)(\/|$)/;

export interface Metadata {
  name: string;
  version: string;
  /** Each `Requires-Dist`. */
  requires: string[];
  requiresPython: string;
}

export interface WheelContents {
  /** Missing in a zip that is a wheel by its name only. */
  metadata?: Metadata;
  /** Its top-level modules. */
  imports: string[];
}

/** Refuses a wheel that is too large, or whose paths lead out of it. Only its metadata is unpacked. */
export async function inspectWheel(data: Blob, fileName: string): Promise<WheelContents> {
  const refuse = (why: string): never => {
    throw new SandboxError("PACKAGE_UNAVAILABLE", `${fileName} is refused: ${why}.`);
  };
  if (data.size > limits.wheelBytes) refuse(overLimit(limits.wheelBytes));
  const imports = new Set<string>();
  let unpacked = 0;
  let found = false;
  const filter = ({ name: path, originalSize, compression }: UnzipFileInfo) => {
    if (/^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)|\0/i.test(path) || RESERVED.test(path)) {
      refuse(`its path ${JSON.stringify(path.slice(0, 200))} leads out of the package`);
    }
    if (path.length > limits.pathChars) refuse(`it has a path of over ${limits.pathChars} characters`);
    if (compression !== STORED && compression !== DEFLATED) refuse("it is compressed in another way than deflate");
    unpacked += originalSize;
    if (unpacked > limits.unpackedWheelBytes) refuse(`unpacked, ${overLimit(limits.unpackedWheelBytes)}`);
    const module = path.match(/^(?:[^/]+\.data\/p\w+lib\/)?([a-z_]\w*)(?:\/.*|\..*)?\.(?:py|so)$/i)?.[1];
    if (module) imports.add(module);
    if (found || !METADATA.test(path)) return false;
    if (originalSize > limits.indexPageBytes)
      refuse(`its metadata is over the limit of ${limits.indexPageBytes} bytes`);
    found = true;
    return true;
  };
  const bytes = new Uint8Array(await data.arrayBuffer());
  try {
    const [text] = Object.values(unzipSync(bytes, { filter }));
    return { metadata: text && parseMetadata(new TextDecoder().decode(text)), imports: [...imports].sort() };
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    return refuse(`it is damaged, or not a zip file (${messageOf(error)})`);
  }
}

/** Reads the headers of a METADATA file. */
export function parseMetadata(text: string): Metadata {
  const [head = ""] = text.split(/\r?\n\r?\n/, 1);
  const headers = head.replace(/\r?\n(?=[ \t])/g, "").split(/\r?\n/);
  const all = (key: string) =>
    headers.flatMap((line) => (line.toLowerCase().startsWith(`${key}:`) ? line.slice(key.length + 1).trim() : []));
  return {
    name: normalizeName(all("name")[0] ?? ""),
    version: all("version")[0] ?? "",
    requires: all("requires-dist"),
    requiresPython: all("requires-python")[0] ?? "",
  };
}

export function overLimit(bytes: number): string {
  return `it is over the limit of ${bytes / 2 ** 20} MB`;
}
