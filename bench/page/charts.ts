// How a long notebook of charts scrolls.

import { quiet } from "./runners.js";

const PIXELS_PER_FRAME = 40;

function chart(index: number): Record<string, unknown> {
  const values = Array.from({ length: 200 }, (_, x) => ({ x, y: Math.sin(index + x / 9) }));
  const encoding = { x: { field: "x", type: "quantitative" }, y: { field: "y", type: "quantitative" } };
  return index % 2
    ? { "application/vnd.vegalite.v6+json": { data: { values }, mark: "line", encoding } }
    : { "application/vnd.plotly.v1+json": { data: [{ y: values.map(({ y }) => y) }] } };
}

/** Scrolls from top to bottom, and gives the times between frames, and the most charts that were alive at once. */
export async function scrollCharts(count: number): Promise<{ medianMs: number; p99Ms: number; mostDrawn: number }> {
  const { renderOutput }: typeof import("sandtab/render") = await import(new URL("/lib/render.js", location.href).href);
  const notebook = document.body.appendChild(document.createElement("div"));
  for (let index = 0; index < count; index++) {
    renderOutput({ output_type: "display_data", data: chart(index), metadata: {} }, notebook);
  }
  await quiet(3000);
  const frames = notebook.getElementsByTagName("iframe");
  if (frames.length === 0) throw new Error(`No chart was drawn: ${notebook.textContent}`);

  const gaps: number[] = [];
  let mostDrawn = 0;
  let before = await new Promise(requestAnimationFrame);
  while (notebook.getBoundingClientRect().bottom > innerHeight + PIXELS_PER_FRAME) {
    scrollBy(0, PIXELS_PER_FRAME);
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - before);
    before = now;
    mostDrawn = Math.max(mostDrawn, frames.length);
  }
  notebook.remove();
  gaps.sort((a, b) => a - b);
  const at = (share: number) => gaps[Math.floor(share * gaps.length)] as number;
  return { medianMs: at(0.5), p99Ms: at(0.99), mostDrawn };
}
