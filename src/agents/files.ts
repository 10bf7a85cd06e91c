// Files on their way between the user and the folder that models know as /mnt/data.

import { hasCode, SandboxError } from "../protocol/errors.js";
import type { Files } from "../protocol/files.js";
import { belowMount, DATA_FOLDER } from "../protocol/mount.js";
import { normalizePath } from "../protocol/paths.js";

const OFFICE = "application/vnd.openxmlformats-officedocument";

/** HTML and SVG are left out on purpose: opened from a blob: URL, a guest's file would run with the page's origin. */
const TYPES = new Map(
  Object.entries({
    csv: "text/csv",
    docx: `${OFFICE}.wordprocessingml.document`,
    gif: "image/gif",
    jpeg: "image/jpeg",
    jpg: "image/jpeg",
    json: "application/json",
    md: "text/markdown",
    pdf: "application/pdf",
    png: "image/png",
    pptx: `${OFFICE}.presentationml.presentation`,
    txt: "text/plain",
    webp: "image/webp",
    xlsx: `${OFFICE}.spreadsheetml.sheet`,
    zip: "application/zip",
  }),
);

/** A link in angle brackets, as a Markdown target (where models leave spaces and brackets unescaped), or bare. */
const LINK =
  /<(sandbox:[^<>\n]{1,1100})>|\]\((sandbox:(?:[^()"\n]|\([^()\n]{0,200}\)){1,1100})(?:"[^"\n]{0,200}")?\)|(sandbox:\/[^\s<>"'`)\]]{0,1100}[^\s<>"'`)\].,;:!?*])/g;

export async function upload(files: Files, file: Blob, name = (file as File)?.name): Promise<string> {
  const path = normalizePath(belowMount(name) ?? name);
  await files.write(path, file);
  return `${DATA_FOLDER}/${path}`;
}

export async function download(files: Files, link: string): Promise<File> {
  if (typeof link !== "string") throw new SandboxError("INVALID_PARAMS", "link: expected a string");
  const address = link.replace(/^sandbox:\/*(?=\/)|^sandbox:/, "");
  const written = belowMount(address) ?? address;
  // Models escape some links and not others, and a name may itself hold a percent sign.
  const read = async (path: string) => {
    const name = path.slice(path.lastIndexOf("/") + 1);
    const type = TYPES.get(name.split(".").at(-1)?.toLowerCase() ?? "") ?? "application/octet-stream";
    return new File([await files.readBlob(path)], name, { type });
  };
  return read(written).catch((error) => {
    if (!hasCode(error, "FILE_NOT_FOUND") || unescaped(written) === written) throw error;
    return read(unescaped(written));
  });
}

export async function linkedFiles(files: Files, reply: string): Promise<File[]> {
  const links = new Set(Array.from(reply.matchAll(LINK), ([, a, b, c]) => (a ?? b ?? c ?? "").trim()));
  const found = [...links].map((link) =>
    download(files, link).catch((error) => {
      if (hasCode(error, "FILE_NOT_FOUND") || hasCode(error, "PATH_NOT_ALLOWED")) return [];
      throw error;
    }),
  );
  return (await Promise.all(found)).flat();
}

function unescaped(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
