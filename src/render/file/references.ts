// What an HTML file's references mean. They are read as URLs below file:///workspace/, and never requested as such.

import { belowMount } from "../../protocol/mount.js";
import { decodeUrl } from "../links.js";

const ROOT = "file:///workspace/";

export function addressOf(path: string): string {
  return ROOT + path.split("/").map(encodeURIComponent).join("/");
}

/**
 * The workspace path that a reference in the file `from` names, if it names one. A built site starts its references
 * with a slash, for the folder of its page, which is `home`.
 */
export function pathOf(reference: string, from: string, home: string): string | undefined {
  const text = reference.trim();
  if (text === "" || text.startsWith("#") || !URL.canParse(text, ROOT)) return undefined;
  const isFromHome = /^\/[^/\\]/.test(text) && belowMount(text) === undefined;
  const { protocol, host, pathname } = isFromHome
    ? new URL(`.${text}`, addressOf(home))
    : new URL(text, addressOf(from));
  return protocol === "file:" && host === "" ? belowMount(decodeUrl(pathname)) : undefined;
}
