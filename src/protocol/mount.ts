import { normalizePath } from "./paths.js";

/** Models are used to finding their files in this folder, so it is a second name for the workspace. */
export const DATA_FOLDER = "/mnt/data";

const PREFIX = /^(?:\/mnt\/data|\/workspace)(?:\/+|$)/;

/** Gives what follows either absolute name of the workspace, or undefined for any other path. */
export function belowMount(path: string): string | undefined {
  return typeof path === "string" && PREFIX.test(path) ? path.replace(PREFIX, "") : undefined;
}

/** The workspace path for one that guest code gave while it worked in `folder`. */
export function guestPath(path: string, folder: string): string {
  const below = belowMount(path);
  return below === undefined ? normalizePath(path, folder) : normalizePath(below);
}
