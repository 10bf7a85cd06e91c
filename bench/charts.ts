// Measures how a notebook of 50 charts scrolls. Run `npm run build:lib`, then `npx tsx bench/charts.ts`.

import { heading, Profile, row, serveBench } from "./harness.js";

const server = await serveBench();
const profile = await Profile.launch(server.origin);
try {
  const { medianMs, p99Ms, mostDrawn } = await profile.run("scrollCharts", 50);
  heading("scrolling", "median frame, ms", "99th percentile, ms", "most drawn at once");
  row("50 Plotly and Vega-Lite charts, 40 pixels a frame", medianMs, p99Ms, mostDrawn);
} finally {
  await profile.browser.close();
  await server.close();
}
