import type { Language } from "sandtab";

export const languages: Record<Language, { label: string; extension: string }> = {
  python: { label: "Python", extension: "py" },
  javascript: { label: "JavaScript", extension: "js" },
};

export const languageNames = Object.keys(languages) as Language[];

export function languageOfPath(path: string): Language | undefined {
  return languageNames.find((name) => path.endsWith(`.${languages[name].extension}`));
}
