import { type Lesson, STANDARD_ARCHIVE } from "../../../src/protocol/learning.js";
import { readBlob } from "../../shared/contents.js";
import type { HostLink } from "../../shared/host-link.js";
import { Member } from "../files/archive.js";
import type { FileSystem } from "../pyodide/file-system.js";
import { Pack } from "./pack.js";

const blankLesson = (): Lesson => ({ sources: {}, sourceBytes: 0, slow: [], opening: [] });

/** Gives imports the bytecode that the host keeps, and tells the host what was still slow. */
export class Lessons {
  /** Resolves once the packs that were last asked for are here. */
  ready: Promise<void> = Promise.resolve();
  /** By archive. A pack is needed only while its package is being imported, and is not worth its memory after. */
  readonly #packs = new Map<string, { data: Blob; read?: WeakRef<Pack> }>();
  #lesson: Lesson | undefined;

  constructor(private readonly host: HostLink) {}

  /** The part of the bridge that guest/_sandtab/learning uses. */
  bridge(files: FileSystem) {
    return {
      /** A file that was changed no longer points into its wheel, and so gets none. */
      wheelBytecode: (path: string) => {
        const source = files.find(path)?.source;
        if (!(source instanceof Member && source.archive.sha256)) return undefined;
        return this.#find(source.archive.sha256, source.placement[0], source.size);
      },
      standardBytecode: (offset: number, size: number) => this.#find(STANDARD_ARCHIVE, offset, size),
      noteImports: (json: string) => void Object.assign(this.#begun(), JSON.parse(json)),
    };
  }

  /** Asks for the packs of the wheels that the worker has by now. Without them, imports are only slower. */
  refresh(): Promise<void> {
    this.ready = this.host.request({ kind: "bytecode" }).then(
      (packs) => {
        for (const [archive, data] of Object.entries(packs ?? {})) this.#packs.set(archive, { data });
      },
      () => {},
    );
    return this.ready;
  }

  /** `isOpening` says that the context had imported no library before. */
  report(isOpening = false): void {
    if (!this.#lesson) return;
    const lesson = { ...this.#lesson, ...(!isOpening && { opening: [] }) };
    this.#lesson = undefined;
    this.host.request({ kind: "lesson", ...lesson }).catch(() => {});
  }

  #find(archive: string, offset: number, sourceBytes: number): Uint8Array | undefined {
    const code = this.#packOf(archive)?.get(offset);
    if (code) return code.length > 0 ? code : undefined;
    const lesson = this.#begun();
    lesson.sources[archive] ??= [];
    lesson.sources[archive].push(offset);
    lesson.sourceBytes += sourceBytes;
    return undefined;
  }

  #packOf(archive: string): Pack | undefined {
    const held = this.#packs.get(archive);
    if (!held) return undefined;
    try {
      const pack = held.read?.deref() ?? new Pack(readBlob(held.data));
      held.read = new WeakRef(pack);
      return pack;
    } catch {
      // The browser has dropped the stored copy.
      this.#packs.delete(archive);
      return undefined;
    }
  }

  #begun(): Lesson {
    this.#lesson ??= blankLesson();
    return this.#lesson;
  }
}
