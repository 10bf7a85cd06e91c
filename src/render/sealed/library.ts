/** A script for a sealed frame, as `virtual:frame/<path>` gives it. */
export interface FrameLibrary {
  url: string;
  integrity: string;
}

const downloads = new Map<string, Promise<Blob>>();

/** Downloads a library once for all frames. A download that fails, or has another hash, is not remembered. */
export function download({ url, integrity }: FrameLibrary): Promise<Blob> {
  const pending =
    downloads.get(url) ??
    fetch(url, { integrity })
      .then(async (response) => new Blob([await response.blob()], { type: "text/javascript;charset=utf-8" }))
      .catch((cause) => {
        downloads.delete(url);
        const why = "you are offline, the file has changed, or this page's Content-Security-Policy forbids it";
        throw new Error(`the code that draws it could not be downloaded (${why})`, { cause });
      });
  downloads.set(url, pending);
  return pending;
}
