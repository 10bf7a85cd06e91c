import embed, { type Result, type VisualizationSpec } from "vega-embed";
import { serve } from "../sealed/inside.js";

serve<VisualizationSpec>((page) => {
  let drawn: Result | undefined;
  return {
    async receive(spec) {
      drawn?.finalize();
      drawn = await embed(page.root.appendChild(document.createElement("div")), spec, { ast: true, actions: false });
    },
  };
});
