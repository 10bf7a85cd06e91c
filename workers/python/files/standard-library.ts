import { Contents } from "../../shared/contents.js";
import type { HostLink } from "../../shared/host-link.js";
import { FILE, type FileSystem } from "../pyodide/file-system.js";
import { STANDARD_LIBRARY } from "../pyodide/pyodide.js";

const NAME = "python_stdlib.zip";

/**
 * The zip of Python's own modules. On a first visit a worker starts from an image before the page has downloaded it,
 * and guest/_sandtab/late_library.py makes whatever would read it wait.
 */
export class StandardLibrary {
  /** The zip joins `core` when it comes, for child processes to start from. */
  constructor(
    private readonly files: FileSystem,
    private readonly core: Record<string, Blob>,
    private readonly host: Pick<HostLink, "request" | "setImporting">,
  ) {
    this.#mount();
    // Whoever needs it asks again, and hears of the failure.
    if (!this.isHere) this.#fetch().catch(() => {});
  }

  get isHere(): boolean {
    return NAME in this.core;
  }

  /** The host is as patient with this wait as with an import. */
  async arrival(): Promise<void> {
    this.host.setImporting(true);
    await this.#fetch().finally(() => this.host.setImporting(false));
  }

  async #fetch(): Promise<void> {
    const { core } = await this.host.request({ kind: "python" });
    if (this.isHere) return;
    this.core[NAME] = core[NAME] as Blob;
    this.#mount();
  }

  #mount(): void {
    const { files } = this;
    files.fill(files.find(STANDARD_LIBRARY) ?? files.make(STANDARD_LIBRARY, FILE), new Contents(this.core[NAME]));
  }
}
