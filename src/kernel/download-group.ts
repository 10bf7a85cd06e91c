import type { OnProgress, Progress } from "../packages/download.js";

/** Reports several downloads as one. Files that turn out to be stored already report nothing by themselves. */
export class DownloadGroup {
  #loaded = 0;
  #total = 0;
  #hasReported = false;

  constructor(
    private readonly label: string,
    private readonly progress: Progress,
  ) {}

  async add<T>(size: number, load: (onProgress: OnProgress) => Promise<T>): Promise<T> {
    let counted = 0;
    const count = (bytes: number) => {
      if (bytes === counted) return;
      this.#loaded += bytes - counted;
      counted = bytes;
      if (this.#hasReported) this.progress(this.label, this.#loaded, this.#total);
    };
    this.#total += size;
    try {
      return await load((bytes) => {
        this.#hasReported = true;
        count(bytes);
      });
    } finally {
      count(size);
    }
  }
}
