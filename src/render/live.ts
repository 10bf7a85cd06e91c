// Recognises the outputs that move or respond. What shows them loads only once there is one.

import { provenanceOf } from "../outputs/provenance.js";
import { drawingIn } from "../protocol/drawings.js";
import { messageOf } from "../protocol/errors.js";
import { isRecord, joinLines } from "../protocol/nbformat.js";
import type { Output } from "../protocol/outputs.js";
import { WIDGET_STATE, widgetIn } from "../protocol/widgets.js";
import { chartIn } from "./charts/kinds.js";
import { h, note } from "./dom.js";
import type { DrawingView } from "./drawing/view.js";
import type { ViewOptions } from "./options.js";
import { say } from "./words.js";

type Bundle = Record<string, unknown>;

/** Pixels set aside for a chart until it is drawn. */
const CHART_HEIGHT = 400;
const ANIMATION = "new Animation(frames, img_id, slider_id,";
const CLIP = /<(audio|video)\b/i;
const SCRIPT = /<script\b|<[a-z][^<>]*\son[a-z]+=/i;
/** Only spares the sanitiser from reading a library of a megabyte, which it would remove itself. */
const SCRIPT_ELEMENTS = /<script\b.*?(<\/script>|$)/gis;

interface Item {
  bundle: Bundle;
  metadata: unknown;
  /** The bundle's HTML, or "". */
  html: string;
  /** Shows a bundle as if it were an ordinary one. */
  stillView(bundle: Bundle): HTMLElement | undefined;
}

/** Gives undefined when the bundle is not of its type, and the next is tried. */
type Viewer = (item: Item, options: ViewOptions) => HTMLElement[] | undefined;

/** In the order in which they are tried. */
const viewers: Record<string, Viewer> = {
  framed({ bundle }, options) {
    const view = options.inFrame?.(bundle);
    return view && [view];
  },
  widget({ bundle, metadata }, options) {
    const root = widgetIn(bundle);
    if (root === undefined || options.whole) return;
    const look = isRecord(metadata) ? metadata[WIDGET_STATE] : undefined;
    const plain = joinLines(bundle["text/plain"]) ?? "";
    return load(import("./widgets/view.js"), (it) => it.widgetView({ root, look, plain }, options), options);
  },
  steps({ bundle }, options) {
    const record = bundle["application/vnd.sandtab.steps+json"];
    if (!record || options.whole) return;
    return load(import("./steps/view.js"), (it) => it.stepsView(record, provenanceOf(bundle).isFresh), options);
  },
  chart({ bundle }, options) {
    const chart = chartIn(bundle);
    if (!chart) return;
    return load(
      import("./charts/view.js"),
      (it) => (options.whole ? it.chartPicture(chart) : it.chartView(chart, CHART_HEIGHT)),
      options,
      CHART_HEIGHT,
    );
  },
  animation({ html }, options) {
    if (!html.includes(ANIMATION)) return;
    return load(import("./media/animation.js"), (it) => it.animationView(html, options), options);
  },
  scripted({ bundle, html, stillView }, options) {
    const javascript = html ? "" : (joinLines(bundle["application/javascript"]) ?? "");
    if (!javascript && !SCRIPT.test(html)) return;
    const still = stillView({ ...bundle, "text/html": html.replace(SCRIPT_ELEMENTS, "") });
    const content = html ? { html } : { javascript };
    const place = options.whole ? "a saved page" : options.inFrame && "an Output widget";
    const rest = place
      ? [note(`This output has a script of its own, which ${place} does not run.`)]
      : load(
          import("./scripted/view.js"),
          (it) => it.scriptedView(content, still, options, provenanceOf(bundle)),
          options,
        );
    return still ? [still, ...rest] : rest;
  },
  clip({ bundle, html }, options) {
    if (CLIP.test(html)) return load(import("./media/clips.js"), (it) => it.markupWithClips(html, options), options);
    const type = Object.keys(bundle).find((name) => /^(audio|video)\//.test(name));
    if (!type) return;
    const url = `data:${type};base64,${joinLines(bundle[type])}`;
    const tag = type.startsWith("audio") ? "audio" : "video";
    return load(import("./media/clips.js"), (it) => it.clipView(tag, url), options);
  },
};

/** Undefined for an ordinary bundle. */
export function liveView(
  bundle: Bundle,
  metadata: unknown,
  options: ViewOptions,
  stillView: Item["stillView"],
): HTMLElement[] | undefined {
  // Markup that is saved at once cannot wait for code to load.
  if (options.whole && !options.pendingImages) return;
  const item = { bundle, metadata, html: joinLines(bundle["text/html"]) ?? "", stillView };
  for (const viewer of Object.values(viewers)) {
    const views = viewer(item, options);
    if (views) return views;
  }
}

/** A turtle's drawing stays in place from one frame to the next, with its focus. */
export function liveDrawing(first: Output, options: ViewOptions) {
  if (options.whole || !drawingIn(first)) return;
  let latest = first;
  let view: DrawingView | undefined;
  const update = (output: Output) => {
    const drawing = drawingIn(output);
    if (!drawing || drawing.id !== drawingIn(first)?.id) return false;
    latest = output;
    view?.show(drawing, "data" in output && provenanceOf(output.data).isFresh);
    return true;
  };
  const content = load(
    import("./drawing/view.js"),
    (it) => {
      view = new it.DrawingView(options.context);
      update(latest);
      return view.element;
    },
    options,
  );
  return { content, update };
}

function load<Module>(
  module: Promise<Module>,
  view: (it: Module) => Promise<HTMLElement> | HTMLElement,
  { pendingImages }: ViewOptions,
  height = 0,
): HTMLElement[] {
  return [later(module.then(view, refuseOffline), height, pendingImages)];
}

function refuseOffline(cause: unknown): never {
  throw new Error("the code that shows it could not be downloaded. Reload the page when you are online.", { cause });
}

/**
 * A place for a view whose code loads only when an output needs it. `height` pixels are set aside meanwhile, and
 * `pending` is given a promise of the place being filled.
 */
function later(view: Promise<HTMLElement>, height = 0, pending?: Promise<void>[]): HTMLElement {
  const place = h("div");
  place.style.minHeight = `${height}px`;
  const filled = view
    .catch((error) => note(say("This output cannot be shown: {message}", { message: messageOf(error).slice(0, 300) })))
    .then((element) => {
      place.style.minHeight = "";
      place.append(element);
    });
  pending?.push(filled);
  return place;
}
