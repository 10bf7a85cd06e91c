import * as baseImage from "virtual:python-image";
import { SharedWork } from "../async/shared-work.js";
import { ignore } from "../async/signals.js";
import { pacer } from "../async/timer.js";
import type { AssetCache } from "../packages/asset-cache.js";
import type { ImageFile } from "../packages/catalog.js";
import { packageSetOf } from "../packages/load-wheels.js";
import { messageOf } from "../protocol/errors.js";
import { unpackImage } from "../protocol/image-packing.js";
import type { Images } from "../storage/images.js";
import type { SharedImage } from "../storage/records.js";
import type { DownloadGroup } from "./download-group.js";

/** Shared images that were made ahead of time: the library's own, and those that `sandtab vendor` adds to a folder. */
export class ShippedImages {
  /** Of a Python with no packages. It lies beside the core. */
  readonly base: ImageFile;
  readonly #loads = new SharedWork<SharedImage | undefined>();

  constructor(
    private readonly images: Images,
    private readonly assets: AssetCache,
    assetsUrl: string | undefined,
  ) {
    const { name, url, sha256, size } = baseImage;
    this.base = { url: assetsUrl ? new URL(name, assetsUrl).href : url, sha256, size, wheels: [] };
  }

  /** The stored image with the same packages, or else this one, which it stores. It gives undefined for a failure. */
  get(build: string, file: ImageFile, downloads: DownloadGroup): Promise<SharedImage | undefined> {
    return this.#loads.join(file.sha256, async () => {
      const { url, sha256, size, wheels } = file;
      const packageSet = packageSetOf(wheels);
      const stored = await this.images.findShared(build, packageSet);
      if (stored) return stored;
      try {
        const packed = await downloads.add(size, (onProgress) => this.assets.fetch({ url, sha256 }, onProgress));
        const data = await unpack(packed);
        const image = { id: sha256, build, data, wheels, packageSet, savedAt: Date.now() };
        this.images.addShared(image).catch(ignore);
        return image;
      } catch (error) {
        if (!this.assets.closing.aborted) console.warn(`Sandtab starts Python the slow way: ${messageOf(error)}`);
        return undefined;
      }
    });
  }
}

async function unpack(file: Blob): Promise<Blob> {
  const packed = await new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const [parts, pace] = [[] as Blob[], pacer()];
  for (const part of unpackImage(packed)) {
    parts.push(new Blob([part]));
    await pace();
  }
  return new Blob(parts);
}
