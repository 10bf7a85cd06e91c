addEventListener("message", ({ data: { pattern, texts } }: MessageEvent<{ pattern: RegExp; texts: string[] }>) => {
  postMessage("started");
  postMessage(texts.reduce((count, text) => count + (text.match(pattern)?.length ?? 0), 0));
});

export {};
