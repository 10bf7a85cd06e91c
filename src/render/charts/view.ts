import library from "virtual:frame/charts/chart";
import { h } from "../dom.js";
import { SVG, showImage } from "../images.js";
import { SealedFrame } from "../sealed/frame.js";
import { sealedView } from "../sealed/view.js";
import type { Chart } from "./kinds.js";
import { chartRequest } from "./request.js";

const title = "chart";

/** A chart that a person can hover over, zoom and save. Its library is downloaded when it first comes into sight. */
export function chartView(chart: Chart, height: number): HTMLElement {
  return sealedView({
    library,
    title,
    height,
    waiting: "Drawing the chart…",
    connect: (send, fail) => void chartRequest(chart).then(send).catch(fail),
  });
}

let lastPicture: Promise<unknown> = Promise.resolve();

/** The chart as an image, for saved markup. Charts take turns, so that a notebook of many needs the memory of one. */
export function chartPicture(chart: Chart): Promise<HTMLElement> {
  const picture = lastPicture.then(async () => {
    const image = h("img", { alt: "Chart" });
    showImage(image, `data:${SVG},${encodeURIComponent((await drawUnseen(chart)).toWellFormed())}`);
    return h("div", { className: "sandtab-figure" }, image);
  });
  lastPicture = picture.catch(() => {});
  return picture;
}

async function drawUnseen(chart: Chart): Promise<string> {
  const request = await chartRequest(chart);
  const stage = h("div", { inert: true });
  // Within the viewport, since browsers give a frame outside it no animation frames.
  stage.style.cssText =
    "position: fixed; top: 0; left: 0; width: 800px; height: 400px; opacity: 0; color: black; background: white";
  document.documentElement.append(stage);
  let frame: SealedFrame | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const failed = (reason: string) => reject(new Error(reason));
      frame = new SealedFrame(stage, { library, title }, { receive: (svg) => resolve(String(svg)), failed });
      frame.send({ ...request, asPicture: true });
    });
  } finally {
    frame?.close();
    stage.remove();
  }
}
