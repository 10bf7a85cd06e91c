import type { Language } from "sandtab";

export const languages: Record<Language, { label: string; extension: string; files: RegExp }> = {
  python: { label: "Python", extension: "py", files: /\.py$/i },
  javascript: { label: "JavaScript", extension: "js", files: /\.[cm]?js$/i },
  typescript: { label: "TypeScript", extension: "ts", files: /\.m?ts$/i },
};

export const languageNames = Object.keys(languages) as Language[];

export function languageOfPath(path: string): Language | undefined {
  return languageNames.find((name) => languages[name].files.test(path));
}
