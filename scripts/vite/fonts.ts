import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { inflateSync } from "node:zlib";
import { zipSync } from "fflate";
import type { Plugin } from "vite";

const ID = "virtual:font-packages";
const CACHE = resolve(import.meta.dirname, "../../.cache/fonts");

const read = (path: string) => readFileSync(createRequire(import.meta.url).resolve(path));

/** Noto Sans, under the SIL Open Font License. */
const noto = (script: string, woff: string) => ({
  [`sandtab_font_${script}/font.ttf`]: toTrueType(read(woff)),
  [`sandtab_font_${script}/LICENSE`]: read("@fontsource/noto-sans-kr/LICENSE"),
});

const DEJAVU =
  `Sans Sans-Bold Sans-Oblique Sans-BoldOblique SansMono SansMono-Bold SansMono-Oblique SansMono-BoldOblique
  Serif Serif-Bold Serif-Italic Serif-BoldItalic SansCondensed SansCondensed-Bold`.split(/\s+/);

/** Gives the files of each package. What lies under `.data/data` is installed from the root, as in a wheel. */
const FONTS: Record<string, () => Record<string, Uint8Array>> = {
  // This one has simplified and traditional Chinese, and Japanese.
  han: () => noto("han", "@openfonts/noto-sans-sc_all/files/noto-sans-sc-all-400.woff"),
  hangul: () => noto("hangul", "@fontsource/noto-sans-kr/files/noto-sans-kr-korean-400-normal.woff"),
  dejavu: () => ({
    ...Object.fromEntries(
      DEJAVU.map((style) => [
        `sandtab_font_dejavu.data/data/usr/share/fonts/truetype/dejavu/DejaVu${style}.ttf`,
        read(`dejavu-fonts-ttf/ttf/DejaVu${style}.ttf`),
      ]),
    ),
    "sandtab_font_dejavu/LICENSE": read("dejavu-fonts-ttf/LICENSE"),
  }),
};

/** Serves `virtual:font-packages`: fonts for Python's libraries, each as a package that the page fetches when needed. */
export function fontPackages(): Plugin {
  return {
    name: "sandtab:font-packages",
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    load(id) {
      if (id !== `\0${ID}`) return;
      const parts = Object.entries(FONTS).map(([name, files]) => {
        const [module, fileName] = [`sandtab_font_${name}`, `python-font-${name}.zip`];
        const path = packOnce(fileName, { [`${module}/__init__.py`]: new Uint8Array(), ...files() });
        const sha256 = hash("sha256", readFileSync(path));
        return {
          line: `import ${name} from ${JSON.stringify(`${path}?url`)};`,
          entry: `{ ...${JSON.stringify({ module, fileName, sha256 })}, url: ${name} }`,
        };
      });
      return `${parts.map(({ line }) => line).join("\n")}\nexport default [${parts.map(({ entry }) => entry)}];`;
    },
  };
}

/** Gives the path of the zip. Compressing takes a second, so it is kept between builds. */
function packOnce(fileName: string, members: Record<string, Uint8Array>): string {
  const contents = Object.entries(members).map(([name, bytes]) => name + hash("sha256", bytes));
  const path = resolve(CACHE, hash("sha256", contents.join()), fileName);
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, zipSync(members, { mtime: new Date(2020, 1, 2) }));
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

/** npm has these fonts only for the web, and matplotlib's FreeType reads no WOFF. It holds the same tables, deflated. */
function toTrueType(woff: Buffer): Buffer {
  const count = woff.readUInt16BE(12);
  const power = Math.floor(Math.log2(count));
  const head = Buffer.alloc(12 + 16 * count);
  woff.copy(head, 0, 4, 8);
  for (const [place, value] of [count, 16 << power, power, 16 * count - (16 << power)].entries()) {
    head.writeUInt16BE(value, 4 + 2 * place);
  }
  let offset = head.length;
  const tables = Array.from({ length: count }, (_, index) => {
    const field = (place: number) => woff.readUInt32BE(44 + 20 * index + 4 * place);
    const [tag, start, packedSize, size, checksum] = [field(0), field(1), field(2), field(3), field(4)];
    for (const [place, value] of [tag, checksum, offset, size].entries()) {
      head.writeUInt32BE(value, 12 + 16 * index + 4 * place);
    }
    const packed = woff.subarray(start, start + packedSize);
    const table = Buffer.concat([packedSize < size ? inflateSync(packed) : packed], 4 * Math.ceil(size / 4));
    offset += table.length;
    return table;
  });
  return Buffer.concat([head, ...tables]);
}
