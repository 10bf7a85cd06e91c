import { SandboxError, scriptsFailed } from "../protocol/errors.js";
import type { Files } from "../protocol/files.js";
import { limits } from "../protocol/limits.js";
import { guestPath } from "../protocol/mount.js";
import type { HtmlFileOptions } from "./options.js";
import { block } from "./theme.js";

/** The newest call for each element. */
const latest = new WeakMap<HTMLElement, symbol>();

/**
 * Replaces the element's content with an HTML file of the workspace, in a sealed frame, with the styles, pictures and
 * scripts that it names. Its scripts run only as `scripts` allows. It rejects if the file cannot be read.
 */
export async function renderHtmlFile(
  files: Pick<Files, "readBlob">,
  path: string,
  element: HTMLElement,
  options: HtmlFileOptions = {},
): Promise<void> {
  const call = Symbol();
  latest.set(element, call);
  const location = guestPath(path, "");
  const [page, { fileView }] = await Promise.all([
    files.readBlob(location),
    import("./file/view.js").catch(scriptsFailed),
  ]);
  if (page.size > limits.displayChars) {
    throw new SandboxError(
      "LIMIT_EXCEEDED",
      `${path} is over the limit of ${limits.displayChars / 2 ** 20} MB for a page`,
    );
  }
  if (latest.get(element) === call) element.replaceChildren(block("display", fileView(files, location, page, options)));
}
