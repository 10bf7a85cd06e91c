import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { zipSync } from "fflate";
import type { Plugin } from "vite";

const ID = "virtual:font-packages";
const CACHE = resolve(import.meta.dirname, "../../.cache/fonts");

/** Noto Sans, under the SIL Open Font License. The first has simplified and traditional Chinese, and Japanese. */
const FONTS = {
  han: "@openfonts/noto-sans-sc_all/files/noto-sans-sc-all-400.woff",
  hangul: "@fontsource/noto-sans-kr/files/noto-sans-kr-korean-400-normal.woff",
};
const LICENSE = "@fontsource/noto-sans-kr/LICENSE";

/** Serves `virtual:font-packages`: matplotlib's fonts for CJK text, each as a package that the page fetches when needed. */
export function fontPackages(): Plugin {
  const read = (path: string) => readFileSync(createRequire(import.meta.url).resolve(path));
  return {
    name: "sandtab:font-packages",
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    load(id) {
      if (id !== `\0${ID}`) return;
      const parts = Object.entries(FONTS).map(([script, font]) => {
        const module = `sandtab_font_${script}`;
        const members = { "__init__.py": new Uint8Array(), "font.woff": read(font), LICENSE: read(LICENSE) };
        const paths = Object.entries(members).map(([name, bytes]) => [`${module}/${name}`, bytes]);
        const bytes = zipSync(Object.fromEntries(paths), { level: 0, mtime: new Date(2020, 1, 2) });
        const sha256 = createHash("sha256").update(bytes).digest("hex");
        const fileName = `python-font-${script}.zip`;
        const path = resolve(CACHE, sha256, fileName);
        if (!existsSync(path)) {
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(`${path}.${process.pid}`, bytes);
          renameSync(`${path}.${process.pid}`, path);
        }
        return {
          line: `import ${script} from ${JSON.stringify(`${path}?url`)};`,
          entry: `{ ...${JSON.stringify({ module, fileName, sha256 })}, url: ${script} }`,
        };
      });
      return `${parts.map(({ line }) => line).join("\n")}\nexport default [${parts.map(({ entry }) => entry)}];`;
    },
  };
}
