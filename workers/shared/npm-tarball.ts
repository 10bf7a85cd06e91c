import { unpackTar } from "modern-tar";
import { limits } from "../../src/protocol/limits.js";
import { normalizePath } from "../../src/protocol/paths.js";

const { DecompressionStream, Response, TransformStream } = globalThis;

export interface PackedFile {
  path: string;
  bytes: Uint8Array<ArrayBuffer>;
  isExecutable: boolean;
}

/** As npm does, it drops the top folder whatever its name, and leaves links out. A path that leads outside throws. */
export async function unpackPackage(tarball: Blob, isWanted = (_name: string) => true): Promise<PackedFile[]> {
  let total = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      total += chunk.length;
      if (total > limits.unpackedNpmBytes) next.error(new Error());
      else next.enqueue(chunk);
    },
  });
  const inflated = tarball.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limiter);
  const archive = await new Response(inflated).arrayBuffer().catch(() => {
    const limit = `it is over the limit of ${limits.unpackedNpmBytes / 2 ** 20} MB`;
    throw new Error(total > limits.unpackedNpmBytes ? limit : "it is not a whole gzip file");
  });
  const entries = await unpackTar(archive, { filter: ({ type, name }) => type === "file" && isWanted(name) });
  return entries.map(({ header, data = new Uint8Array() }) => ({
    path: normalizePath(header.name.replace(/^[^/]*\/+/, "")),
    bytes: data as Uint8Array<ArrayBuffer>,
    isExecutable: ((header.mode ?? 0) & 0o100) !== 0,
  }));
}
