// What a JavaScript worker asks the host for. A guest names packages, and never a URL that the page would fetch.

/** The scripts that the worker loads when guest code first needs them. */
export const PART_NAMES = ["typescript", "node", "brotli", "javascript-system", "node-process"] as const;
export type PartName = (typeof PART_NAMES)[number];

export type ScriptRequest =
  | { kind: "part"; name: PartName }
  /**
   * `specs` are such as "zod" and "zod@^4". `held` are the ids of the packages that the worker has. With `replaces`,
   * each package becomes the one that its bare name means.
   */
  | { kind: "npm"; specs: string[]; held: string[]; replaces: boolean }
  /** One package, for `npm install`. `via` are the specs of those through which it is needed, the outermost first. */
  | { kind: "release"; spec: string; via: string[] };

export interface ReleaseAnswer {
  version: string;
  /** As the registry gives it. The tarball has been checked against it. */
  integrity: string;
  data: Blob;
}

/** One version of a package. Its id is `name@version`. */
export interface NpmPackage {
  name: string;
  version: string;
  /** Ids, by the name that its code imports. */
  dependencies: Record<string, string>;
}

export interface NpmAnswer {
  /** Ids, by each spec that was asked for and by its bare name. */
  roots: Record<string, string>;
  /** Those packages and all that they depend on, but for the ones held. `data` is the tarball. */
  packages: (NpmPackage & { data: Blob })[];
}

/** Whether an entry of `prefetch` or `preload`, which have no language, can only mean an npm package. */
export function isNpmSpec(entry: string): boolean {
  return /^(npm:|@[\w.-]+\/|[\w.-]+@[^\s:/@][^:/@]*$)/.test(entry) && !/\.whl($|[?#])/.test(entry);
}
