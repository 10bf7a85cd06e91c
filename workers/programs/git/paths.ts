// Paths inside a repository start from its top, which is "", and have no slash at either end.

import { encode } from "../../system/text.js";

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const within = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The folders that lead to a path, from the outermost on, without the top. */
export const foldersAbove = (path: string): string[] =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** Git orders names by their bytes, which past ASCII is not the order of JavaScript's strings. */
export function comparePaths(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  const [first, second] = [a.charCodeAt(at) || 0, b.charCodeAt(at) || 0];
  if (first < 0x80 || second < 0x80) return first - second;
  const [left, right] = [encode(a), encode(b)];
  const differs = left.findIndex((byte, index) => byte !== right[index]);
  return differs < 0 ? -1 : (left[differs] as number) - (right[differs] ?? 0);
}

export const byPath = (a: { path: string }, b: { path: string }): number => comparePaths(a.path, b.path);

/** Resolves "." and ".." without looking at the files. `folder` is absolute, and so is the result. */
export function absolutePath(folder: string, path: string): string {
  const names: string[] = [];
  for (const name of (path.startsWith("/") ? path : `${folder}/${path}`).split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/** The way to a path from a folder. A slash at the path's end is kept. */
export function relativePath(folder: string, path: string): string {
  let [shared, ups] = [folder, ""];
  while (shared && !path.startsWith(`${shared}/`)) [shared, ups] = [folderOf(shared), `${ups}../`];
  return ups + path.slice(shared ? shared.length + 1 : 0) || "./";
}

/** A tree or a patch may come from anyone, and must reach neither outside the work tree nor into .git. */
export const isSafePath = (path: string): boolean => !/(^|\/)(\.{0,2}|\.git[. ]*|git~1)(\/|$)/i.test(path);

const ESCAPES: Record<string, string> = {
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
  '"': '"',
  "\\": "\\",
};

/** Writes a name as a string of C if it needs that. `isAscii` is core.quotePath. */
export function quotePath(path: string, isAscii: boolean): string {
  const octal = (byte: number) => byte.toString(8).padStart(3, "0");
  const escaped = path.replace(isAscii ? /["\\]|[^ -~]/gu : /["\\]|[^ -~\x80-\u{10ffff}]/gu, (character) =>
    Array.from(encode(character), (byte) => `\\${ESCAPES[character] ?? octal(byte)}`).join(""),
  );
  return escaped === path ? path : `"${escaped}"`;
}
