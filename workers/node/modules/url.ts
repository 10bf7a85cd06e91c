import library, { fileURLToPath as toPath } from "unenv/node/url";

/** A workspace module's `import.meta.url` is such as "workspace:/lib/a.js". */
export function fileURLToPath(url: string | URL): string {
  return toPath(String(url).replace(/^workspace:\//, "file:///workspace/"));
}

export default { ...library, fileURLToPath };
