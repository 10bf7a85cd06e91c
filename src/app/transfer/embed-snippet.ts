import type { Language } from "sandtab";

export interface Snippet {
  language: Language;
  /** The source of each cell. They are never joined, since a cell magic must start its cell. */
  cells: string[];
  theme: "auto" | "light" | "dark";
}

/** The markup of an iframe that shows each cell in an editor, on the embed.html beside `siteUrl`. */
export function embedSnippet({ language, cells, theme }: Snippet, siteUrl: string): string {
  const fragment = new URLSearchParams([["language", language], ...cells.map((it) => ["code", it]), ["theme", theme]]);
  const src = new URL(`embed.html#${fragment}`, siteUrl).href;
  const attributes = `title="Runnable code" width="100%" height="${heightFor(cells)}" style="border:0" loading="lazy"`;
  return `<iframe src="${src.replaceAll("&", "&amp;")}" ${attributes}></iframe>`;
}

/** In pixels: room for each cell's code and buttons, and for some output. */
function heightFor(cells: string[]): number {
  const [OUTPUT, BUTTONS, LINE, MOST] = [140, 80, 20, 640];
  const wanted = cells.reduce((sum, code) => sum + BUTTONS + LINE * code.split("\n").length, OUTPUT);
  return Math.min(MOST, wanted);
}
