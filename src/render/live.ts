// Recognises the outputs that move or respond. What shows them loads only once there is one.

import { provenanceOf } from "../outputs/provenance.js";
import { isRecord, joinLines } from "../protocol/nbformat.js";
import { WIDGET_STATE, widgetIn } from "../protocol/widgets.js";
import { chartIn } from "./charts/kinds.js";
import { note } from "./dom.js";
import { later } from "./later.js";
import type { ViewOptions } from "./options.js";

type Bundle = Record<string, unknown>;

/** Pixels set aside for a chart until it is drawn. */
const CHART_HEIGHT = 400;
const ANIMATION = "new Animation(frames, img_id, slider_id,";
const CLIP = /<(audio|video)\b/i;
const SCRIPT = /<script\b|<[a-z][^<>]*\son[a-z]+=/i;
/** Only spares the sanitiser from reading a library of a megabyte, which it would remove itself. */
const SCRIPT_ELEMENTS = /<script\b.*?(<\/script>|$)/gis;

/** Undefined for an ordinary bundle. `stillView` shows a bundle as if it were one. */
export function liveView(
  bundle: Bundle,
  metadata: unknown,
  options: ViewOptions,
  stillView: (bundle: Bundle) => HTMLElement | undefined,
): HTMLElement[] | undefined {
  const { whole, pendingImages } = options;
  // Markup that is saved at once cannot wait for code to load.
  if (whole && !pendingImages) return;
  const load = <Module>(
    module: Promise<Module>,
    view: (it: Module) => Promise<HTMLElement> | HTMLElement,
    height = 0,
  ) => [later(module.then(view, refuseOffline), height, pendingImages)];

  const framed = options.inFrame?.(bundle);
  if (framed) return [framed];

  const root = widgetIn(bundle);
  if (root !== undefined && !whole) {
    const look = isRecord(metadata) ? metadata[WIDGET_STATE] : undefined;
    const plain = joinLines(bundle["text/plain"]) ?? "";
    return load(import("./widgets/view.js"), (it) => it.widgetView({ root, look, plain }, options));
  }

  const chart = chartIn(bundle);
  if (chart) {
    const charts = import("./charts/view.js");
    return load(charts, (it) => (whole ? it.chartPicture(chart) : it.chartView(chart, CHART_HEIGHT)), CHART_HEIGHT);
  }

  const html = joinLines(bundle["text/html"]) ?? "";
  if (html.includes(ANIMATION)) return load(import("./media/animation.js"), (it) => it.animationView(html, options));

  const javascript = html ? "" : (joinLines(bundle["application/javascript"]) ?? "");
  if (javascript || SCRIPT.test(html)) {
    const still = stillView({ ...bundle, "text/html": html.replace(SCRIPT_ELEMENTS, "") });
    const content = html ? { html } : { javascript };
    const place = whole ? "a saved page" : options.inFrame && "an Output widget";
    const rest = place
      ? [note(`This output has a script of its own, which ${place} does not run.`)]
      : load(import("./scripted/view.js"), (it) => it.scriptedView(content, still, options, provenanceOf(bundle)));
    return still ? [still, ...rest] : rest;
  }

  if (CLIP.test(html)) return load(import("./media/clips.js"), (it) => it.markupWithClips(html, options));
  const type = Object.keys(bundle).find((name) => /^(audio|video)\//.test(name));
  if (!type) return;
  const url = `data:${type};base64,${joinLines(bundle[type])}`;
  return load(import("./media/clips.js"), (it) => it.clipView(type.startsWith("audio") ? "audio" : "video", url));
}

function refuseOffline(cause: unknown): never {
  throw new Error("the code that shows it could not be downloaded. Reload the page when you are online.", { cause });
}
