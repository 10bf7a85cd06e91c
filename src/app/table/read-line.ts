import type { ReadCall } from "./protocol.js";

/** The statement that reads a file, for code that runs in `folder`. Both are paths in the workspace. */
export function readLine({ variable, function: name, afterPath }: ReadCall, path: string, folder = ""): string {
  const [from, to] = [folder.split("/").filter(Boolean), path.split("/")];
  while (from.length > 0 && from[0] === to[0]) {
    from.shift();
    to.shift();
  }
  const relative = [...from.map(() => ".."), ...to].join("/");
  // pandas would take these for a home folder or a URL.
  const safe = /^(~|[^/]*:)/.test(relative) ? `./${relative}` : relative;
  return `${variable} = pd.${name}(${JSON.stringify(safe)}${afterPath}`;
}
