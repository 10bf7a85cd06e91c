import vega from "virtual:frame/charts/vega";
import { sealedView } from "../sealed/view.js";

export function chartView(spec: unknown): HTMLElement {
  return sealedView({ library: vega, title: "chart", height: 340, connect: (send) => void send(spec) });
}
