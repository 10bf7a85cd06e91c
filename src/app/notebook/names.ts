import { isFolderWorkspace } from "../../protocol/folders.js";

export const DEFAULT_WORKSPACE = "default";

/** A link's notebooks have a workspace to themselves. */
export function isFromLink(workspace: string): boolean {
  return workspace !== DEFAULT_WORKSPACE && !isFolderWorkspace(workspace);
}

/** Leaves room under the library's 200 for a number. */
export const MAX_NAME_CHARS = 180;

/** `wanted`, made fit to name a notebook and its context, and numbered if it is taken. */
export function freeName(wanted: string, taken: ReadonlySet<string>): string {
  const base = wanted.trim().slice(0, MAX_NAME_CHARS) || "Untitled";
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base} ${number}`;
  return name;
}

/** `path`, or if that is taken the same with a number before its extension. */
export function freePath(path: string, taken: ReadonlySet<string>): string {
  let number = 1;
  while (taken.has(numberedPath(path, number))) number++;
  return numberedPath(path, number);
}

/** Number 1 is the path itself. */
export function numberedPath(path: string, number: number): string {
  return number === 1 ? path : path.replace(/(\.[^./]+)?$/, ` (${number})$1`);
}

/** "" is the workspace itself. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function stem(path: string): string {
  return baseName(path).replace(/\.[^.]+$/, "");
}

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

export function isMarkdownPath(path: string): boolean {
  return /\.md$/i.test(path);
}

/** A name that every file system takes. */
export function fileNameOf(name: string, extension: string): string {
  return `${name.replace(/[\\/:*?"<>|\p{Cc}]/gu, "-").replace(/^\.+/, "") || "notebook"}.${extension}`;
}

/** Where a notebook of this name lies, in the folder of `path`. */
export function pathBeside(path: string, name: string): string {
  return joinPath(folderOf(path), fileNameOf(name, "ipynb"));
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** The workspace path that a relative link in the file `from` means. Undefined for any other kind of URL. */
export function resolveLink(href: string, from = ""): string | undefined {
  const base = `workspace://files/${encodePath(from)}`;
  try {
    const url = new URL(href, base);
    return url.href.startsWith("workspace://files/") ? decodeURIComponent(url.pathname.slice(1)) : undefined;
  } catch {
    return undefined;
  }
}
