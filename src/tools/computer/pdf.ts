// A PDF is a guest's file, so the guest's own programs draw it. The page decodes only the pictures.

import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { fromBase64, type Picture } from "../../protocol/pictures.js";
import { fitPicture, SAFE_SIDE } from "../pictures.js";
import { runOnFile } from "./script.js";
import { refusal } from "./text-file.js";

const MOST_PAGES = 8;

/** `path` is absolute. */
export async function viewPdf(
  context: Context,
  path: string,
  [first, asked]: [number, number],
  options: ToolCallOptions,
): Promise<{ text: string; images: Picture[] }> {
  const warnings: string[] = [];

  async function run(script: string): Promise<string> {
    const { stdout, stderr, exitCode } = await runOnFile(context, script, path, options);
    if (exitCode !== 0) throw refusal(`The PDF cannot be shown. ${stderr.trim().slice(-1000)}`);
    warnings.push(...(stderr.match(/^pdftoppm: .{1,200}/gm) ?? []).slice(0, MOST_PAGES));
    return stdout;
  }

  const count = Number(
    (await run('/usr/bin/pdfinfo "$file"'))
      .match(/^Pages: +\d+$/gm)
      ?.at(-1)
      ?.slice(6),
  );
  const pages = `${count} page${count === 1 ? "" : "s"}`;
  if (!(first <= count)) throw refusal(`view_range starts at page ${first}, but the PDF has ${pages}.`);
  const last = Math.min(asked === -1 ? count : asked, count, first + MOST_PAGES - 1);
  const draw = `/usr/bin/pdftoppm -png -scale-to ${SAFE_SIDE} -f $page -l $page "$file" | /usr/bin/base64 -w0`;
  const drawn = await run(`for page in {${first}..${last}}; do printf '\\npage '; ${draw} || exit; echo; done`);
  // A job in the background may print meanwhile.
  const pictures = [...drawn.matchAll(/^page (iVBOR\S+)$/gm)].map(([, data = ""]) => new Blob([fromBase64(data)]));
  const images = (await Promise.all(pictures.map((it) => fitPicture(it, SAFE_SIDE)))).filter((it) => it !== undefined);
  if (images.length !== last - first + 1) throw refusal("The PDF's pages could not all be drawn. Try again.");
  const which = first === last ? `is page ${first}` : `are pages ${first} to ${last}`;
  const more = last < count ? ` To see more, give view_range [${last + 1}, -1].` : "";
  return { text: [`The PDF has ${pages}. Here ${which}.${more}`, ...warnings].join("\n"), images };
}
