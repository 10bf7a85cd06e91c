// The page's side of an HTML file in a sealed frame. It passes on Blobs, and reads none of them.

import library from "virtual:frame/file/page";
import type { Files } from "../../protocol/files.js";
import { normalizePath } from "../../protocol/paths.js";
import { h } from "../dom.js";
import type { HtmlFileOptions } from "../options.js";
import { gateScripts } from "../sealed/gate.js";
import { sealedView } from "../sealed/view.js";
import type { ToFile } from "./messages.js";

const STORED = { isFresh: false, hasOpenNetwork: false };

/** The file without its scripts, and then, if it has any and the gate lets them run, with them. */
export function fileView(
  files: Pick<Files, "readBlob">,
  path: string,
  page: Blob,
  options: HtmlFileOptions,
): HTMLElement {
  const { height = 600, onLink } = options;
  const place = h("div");
  let isAsked = false;

  async function ask(): Promise<void> {
    isAsked = true;
    const question = h("div");
    place.prepend(question);
    await gateScripts(question, options, STORED, "file");
    place.replaceChildren(frame(true));
  }

  function frame(withScripts: boolean): HTMLElement {
    const view = sealedView({
      library,
      title: "page",
      tier: withScripts ? "script" : "data",
      height,
      keep: withScripts,
      connect(send: (message: ToFile) => void) {
        send({ path, page, withScripts });
        return {
          receive(message) {
            const { wanted, followed, hasScripts } = Object(message);
            if (typeof wanted === "string") {
              files
                .readBlob(wanted)
                .catch(() => null)
                .then((file) => send({ wanted, file }));
            } else if (typeof followed === "string") {
              const isInUse = view.contains((view.getRootNode() as Document | ShadowRoot).activeElement);
              if (isInUse && navigator.userActivation.isActive) onLink?.(normalizePath(followed));
            } else if (hasScripts && !withScripts && !isAsked) ask();
          },
        };
      },
    });
    // A page is made for a window, so the frame does not grow with it.
    Object.assign(view.style, { minHeight: `${height}px`, maxHeight: `${height}px` });
    return view;
  }

  place.append(frame(options.scripts === "always"));
  return place;
}
