import { serve } from "../sealed/inside.js";
import { type ChartRequest, type DrawnChart, drawChart } from "./draw.js";

/** Draws one chart. Asked for a picture, it sends that back as SVG. */
serve<ChartRequest & { asPicture?: boolean }, string>((page) => {
  let chart: DrawnChart | undefined;
  return {
    async receive(request) {
      chart = await drawChart(page.root.appendChild(document.createElement("div")), request, page);
      if (request.asPicture) page.send(await chart.toSvg());
    },
    restyle: () => chart?.restyle(),
  };
});
