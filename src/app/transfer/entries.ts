/** A file on its way in or out, or without `data` a folder. */
export interface Entry {
  path: string;
  data?: Blob;
}

/** What one zip may hold. */
export const ZIP_LIMITS = { entries: 20_000, bytes: 2 ** 30 };

/** What macOS and Windows leave in folders. */
export function isSystemLitter(path: string): boolean {
  return /(^|\/)(__MACOSX(\/|$)|(\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$)/.test(path);
}

/** The entries of someone else's zip as its maker meant them: on Windows, a backslash separates folders. */
export function asIntended(entries: Entry[], zipName: string): Entry[] {
  return entries.flatMap(({ path: given, data }) => {
    const segments = given.split(/[\\/]/);
    if (segments.includes("..")) throw new Error(`Could not unpack ${zipName}: the path “${given}” leads outside it.`);
    const path = segments.filter((segment) => segment !== "" && segment !== ".").join("/");
    return path === "" || isSystemLitter(path) ? [] : { path, data: given.endsWith("\\") ? undefined : data };
  });
}

/**
 * A workspace path as a name in a zip. Code may put a backslash in a name, and on Windows `..\x` would then unpack
 * outside its folder. Half a surrogate pair has no UTF-8.
 */
export function zipNameOf(path: string): string {
  return path.replace(/[\\\p{Surrogate}]/gu, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Leaves out each folder that the path of another entry implies. */
export function withoutImpliedFolders<T extends Entry>(entries: T[]): T[] {
  const parents = new Set(entries.map(({ path }) => path.slice(0, path.lastIndexOf("/") + 1)));
  return entries.filter(({ path, data }) => data || !parents.has(`${path}/`));
}
