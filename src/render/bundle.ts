import { isRecord, joinLines } from "../protocol/nbformat.js";
import { action, formatCount, h, note } from "./dom.js";
import { SVG, showImage } from "./images.js";
import { jsonView } from "./json.js";
import { liveView } from "./live.js";
import { markdownView } from "./markdown.js";
import { latexToHtml } from "./maths.js";
import type { ViewOptions } from "./options.js";
import { sanitize } from "./sanitize.js";
import { TextView } from "./text.js";
import { say } from "./words.js";

interface Item {
  type: string;
  value: unknown;
  /** The value of a type that is text. */
  text: string;
  metadata: Record<string, unknown>;
  /** The bundle's plain text. */
  plain: string;
}

/** Gives undefined when there is nothing to see, and the next type is tried. */
type Viewer = (item: Item, options: ViewOptions) => HTMLElement | undefined;

/** Markup with more than this many characters, embedded images aside, is drawn only when a person asks. */
const EAGER_CHARS = { html: 1_000_000, source: 100_000 };

function markup(eagerChars: number, draw: (text: string, options: ViewOptions) => HTMLElement): Viewer {
  return ({ text }, options) => {
    if (!options.whole && text.length > eagerChars && text.replace(/;base64,[\w+/=]+/g, "").length > eagerChars) {
      const label = say("Show this large output ({count} characters)", { count: formatCount(text.length) });
      const button = action(label, () => button.replaceWith(draw(text, options)));
      return button;
    }
    const view = draw(text, options);
    return view.textContent.trim() || view.querySelector("img, svg, hr, table, input, progress, meter, div > [style]")
      ? view
      : undefined;
  };
}

const image: Viewer = ({ type, text, metadata, plain }) => {
  if (!text) return undefined;
  const alt = typeof metadata.alt === "string" ? metadata.alt : plain.slice(0, 200) || "Image";
  const element = h("img", { alt });
  for (const side of ["width", "height"] as const)
    if (Number(metadata[side]) > 0) element[side] = Number(metadata[side]);
  if (type !== SVG) showImage(element, `data:${type};base64,${text.replace(/\s/g, "")}`);
  // Inline SVG stands in where the CSP refuses data: images, or the text is not the strict XML that an image must be.
  else showImage(element, `data:${SVG},${encodeURIComponent(text.toWellFormed())}`, async () => sanitize(text, {}));
  return h("div", { className: "sandtab-figure" }, element);
};

/** Richest first. */
const viewers: Record<string, Viewer> = {
  "text/html": markup(EAGER_CHARS.html, sanitize),
  "text/markdown": markup(EAGER_CHARS.source, markdownView),
  "text/latex": markup(EAGER_CHARS.source, (text) => sanitize(latexToHtml(text), {})),
  [SVG]: image,
  "image/png": image,
  "image/jpeg": image,
  "image/gif": image,
  "image/webp": image,
  "application/json": ({ value }, { whole }) =>
    whole ? h("pre", {}, JSON.stringify(value, null, 2)) : jsonView(value),
};

/** The richest form of a MIME bundle that can be shown. */
export function bundleView(data: unknown, metadata: unknown, options: ViewOptions): HTMLElement[] {
  const bundle = isRecord(data) ? data : {};
  const live = liveView(bundle, metadata, options, (still) => richView(still, metadata, options));
  if (live) return live;
  const rich = richView(bundle, metadata, options);
  return rich ? [rich] : plainView(bundle, options);
}

function richView(bundle: Record<string, unknown>, metadata: unknown, options: ViewOptions): HTMLElement | undefined {
  const plain = joinLines(bundle["text/plain"]) ?? "";
  for (const [type, viewer] of Object.entries(viewers)) {
    const value = bundle[type];
    if (value === undefined) continue;
    const own = isRecord(metadata) && isRecord(metadata[type]) ? metadata[type] : {};
    const view = viewer({ type, value, text: joinLines(value) ?? "", metadata: own, plain }, options);
    if (view) return view;
  }
}

/** The plain text, and a note of what was passed over. */
function plainView(bundle: Record<string, unknown>, options: ViewOptions): HTMLElement[] {
  const plain = joinLines(bundle["text/plain"]) ?? "";
  const views: HTMLElement[] = plain ? [new TextView(plain, { whole: options.whole }).element] : [];
  const passedOver = Object.keys(bundle).filter((type) => type !== "text/plain" && bundle[type] !== "");
  if (passedOver.length > 0) {
    const reason = /<iframe/i.test(joinLines(bundle["text/html"]) ?? "") ? " Outputs load no pages." : "";
    views.push(note(`Output of type ${passedOver.join(", ").slice(0, 300)} cannot be shown.${reason}`));
  }
  return views;
}
