import type { Language } from "sandtab";

export interface Snippet {
  language: Language;
  code: string;
  theme: "auto" | "light" | "dark";
}

/** The markup of an iframe that shows `code` in an editor, on the embed.html beside `siteUrl`. */
export function embedSnippet({ language, code, theme }: Snippet, siteUrl: string): string {
  const src = new URL(`embed.html#${new URLSearchParams({ language, code, theme })}`, siteUrl).href;
  const height = Math.min(640, 220 + 20 * code.split("\n").length);
  const attributes = `title="Runnable code" width="100%" height="${height}" style="border:0" loading="lazy"`;
  return `<iframe src="${src.replaceAll("&", "&amp;")}" ${attributes}></iframe>`;
}
