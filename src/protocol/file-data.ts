// A file's contents as they travel and are stored. To make, store or read a Blob is a round trip to the browser's process,
// and a file on its disk, so a small file is plain bytes. Nobody changes either kind once it is made.

export type FileData = Blob | ArrayBuffer;

export type FileContent = FileData | Uint8Array<ArrayBuffer> | string;

export const SMALL_FILE_BYTES = 2 ** 14;

export function sizeOfData(data: FileData | undefined): number {
  return data instanceof ArrayBuffer ? data.byteLength : (data?.size ?? 0);
}

export function asBlob(data: FileData): Blob {
  return data instanceof ArrayBuffer ? new Blob([data]) : data;
}

/** Bytes are copied, and a Blob loses its type. */
export function dataOf(content: FileContent): FileData {
  const isSmall = typeof content === "string" ? content.length <= SMALL_FILE_BYTES : "byteLength" in content;
  if (!isSmall) return new Blob([content]);
  return joinData(typeof content === "string" ? new TextEncoder().encode(content) : content);
}

/** One after another, and as plain bytes if they all are and the whole is small. */
export function joinData(...parts: (FileData | Uint8Array<ArrayBuffer>)[]): FileData {
  const chunks = parts.flatMap((it) => (it instanceof Blob ? [] : it instanceof ArrayBuffer ? new Uint8Array(it) : it));
  const size = chunks.reduce((sum, { length }) => sum + length, 0);
  if (chunks.length < parts.length || size > SMALL_FILE_BYTES) return new Blob(parts);
  const whole = new Uint8Array(size);
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole.buffer;
}
