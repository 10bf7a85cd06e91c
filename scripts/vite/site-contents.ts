import { cpSync, createReadStream, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { Plugin } from "vite";
import { CATALOG_URL, type Catalog, urlOf } from "../../src/app/contents/catalog.js";
import { LOCK_FILE, type Lock, parseLock } from "../../src/packages/lock.js";
import { type ContentsFolder, packagesOf, readContents } from "./contents-folder.js";

/** The pages of a JupyterLite site that links lead to. Each sends its query on to this site's one page. */
const JUPYTERLITE_PAGES = ["lab", "lab/tree", "notebooks", "tree", "edit"];

/**
 * Makes the site publish the notebooks and data in `folder`. Pages know that it does by `import.meta.env.HAS_CONTENTS`.
 * `packagesFolder` is the site's own folder of packages, if it has one.
 */
export function siteContents(folder: string | undefined, packagesFolder?: string): Plugin {
  const plugin: Plugin = {
    name: "sandtab:site-contents",
    config: () => ({ define: { "import.meta.env.HAS_CONTENTS": JSON.stringify(Boolean(folder)) } }),
  };
  if (!folder) return plugin;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`SANDTAB_CONTENTS names ${resolve(folder)}, which is not a folder.`);
  }
  let skipped: string[] = [];
  let contents: ContentsFolder = { files: [], folders: [] };
  const catalogOf = async ({ files, folders }: ContentsFolder, assets: string[]): Promise<string> => {
    const packages = await packagesOf(files, lockOf(packagesFolder), console.warn);
    return JSON.stringify({
      files: files.map(({ source, ...file }) => file),
      folders,
      packages,
      assets,
    } satisfies Catalog);
  };

  return {
    ...plugin,
    configResolved({ root, build }) {
      // The folder may hold the clone that builds it.
      skipped = [root, resolve(root, build.outDir), ...(packagesFolder ? [resolve(packagesFolder)] : [])];
    },
    buildStart() {
      contents = readContents(folder, skipped);
      if (contents.files.length === 0)
        throw new Error(`SANDTAB_CONTENTS names ${resolve(folder)}, which has no files.`);
    },
    configureServer(server) {
      server.middlewares.use((request, response, next) => {
        if (request.url === `/${CATALOG_URL}`) {
          contents = readContents(folder, skipped);
          return void catalogOf(contents, []).then((text) => response.end(text), next);
        }
        const file = contents.files.find((it) => request.url === `/${urlOf(it)}`);
        if (file) createReadStream(file.source).on("error", next).pipe(response);
        else next();
      });
    },
    async writeBundle({ dir = "" }, bundle) {
      for (const file of contents.files) cpSync(file.source, resolve(dir, urlOf(file)), { dereference: true });
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/live/") && !name.endsWith(".html"));
      writeFileSync(resolve(dir, CATALOG_URL), await catalogOf(contents, assets.sort()));
      for (const page of JUPYTERLITE_PAGES) {
        const path = resolve(dir, page, "index.html");
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, forwardingPage(page));
      }
    },
  };
}

/** Pyodide's lock, with what the site's own adds to it. */
function lockOf(packagesFolder: string | undefined): Lock {
  const read = (path: string) => {
    const text = readFileSync(path, "utf8");
    return parseLock(text, path, JSON.parse(text).info.abi_version);
  };
  const lock = read(createRequire(import.meta.url).resolve(`pyodide/${LOCK_FILE}`));
  const own = packagesFolder ? read(join(packagesFolder, LOCK_FILE)).packages : [];
  return { ...lock, packages: new Map([...lock.packages, ...own]) };
}

/** Hosts serve it as `page`, `page/` or `page/index.html`, so no one relative URL leads back to the site. */
function forwardingPage(page: string): string {
  const site = `location.pathname.replace(new RegExp("${page}(/|/index.html)?$"), "")`;
  return `<!doctype html><title>Sandtab</title><script>location.replace(location.origin + ${site} + location.search)</script>\n`;
}
