// What a build says of the folder that it publishes. The build and the page both read this file.

/** The folder of the site that holds the catalog and the files. */
export const CONTENTS_FOLDER = "contents";
export const CATALOG_URL = `${CONTENTS_FOLDER}/catalog.json`;

export interface PublishedFile {
  path: string;
  size: number;
  /** Its sha256, in hexadecimal. */
  digest: string;
}

export interface Catalog {
  files: PublishedFile[];
  folders: string[];
  /** What `prefetch` takes, in one list for each notebook or module, since two may pin different versions. */
  packages: string[][];
  /** The site's own files that its service worker stores only when they are used. */
  assets: string[];
}

/**
 * Relative to the site. A file is named by its bytes, so no cache can give another version, and no host has to cope
 * with its name or takes it for a page. Hosts compress `.txt`, and a wheel's name says what it is.
 */
export function urlOf({ path, digest }: PublishedFile): string {
  const wheel = /\/[\w.+-]+\.whl$/.exec(`/${path}`)?.[0];
  return `${CONTENTS_FOLDER}/${digest}${wheel ?? (/\.(ipynb|[ct]sv|json|md|py|txt)$/i.test(path) ? ".txt" : ".bin")}`;
}

const LANDING_NAMES = ["index.ipynb", "index.md", "readme.md", "readme.ipynb"];

/** Of the paths in one folder, the one that stands for it. */
export function landingPage(paths: string[]): string | undefined {
  return LANDING_NAMES.flatMap((name) => paths.filter((path) => `/${path.toLowerCase()}`.endsWith(`/${name}`)))[0];
}
