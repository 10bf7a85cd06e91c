/** In Chromium a Blob dies with the frame that made it. Streaming it keeps the copy from being one long task. */
export function copyBlob(blob: Blob): Promise<Blob> {
  return new Response(blob.stream()).blob();
}

/** WebKit's IndexedDB stores a slice of a Blob from the wrong offset, and nothing tells a slice from a whole. */
export const storesSlicesWrongly = globalThis.navigator?.vendor === "Apple Computer, Inc.";
