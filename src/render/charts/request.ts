import outlines from "virtual:frame/charts/outlines";
import plotly from "virtual:frame/charts/plotly";
import vega from "virtual:frame/charts/vega";
import { download } from "../sealed/library.js";
import { checkSpec } from "./check-spec.js";
import type { ChartRequest } from "./draw.js";
import type { Chart } from "./kinds.js";

const ON_A_MAP = ["choropleth", "scattergeo"];

/** Checks a chart and downloads what draws it. The result can be sent into any sealed frame, for `drawChart`. */
export async function chartRequest({ kind, spec: given }: Chart): Promise<ChartRequest> {
  const spec = checkSpec(given);
  const hasMap = Array.isArray(spec.data) && spec.data.some((trace) => ON_A_MAP.includes(trace?.type));
  const libraries = kind !== "plotly" ? [vega] : hasMap ? [outlines, plotly] : [plotly];
  const scripts = await Promise.all(libraries.map(async (it) => [it.integrity, await download(it)] as const));
  return { kind, spec, scripts };
}
