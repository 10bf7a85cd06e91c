import type { Loader, Spec as VegaSpec } from "vega";
import embed, { type Config, type Result, vega } from "vega-embed";
import { messageOf } from "../../protocol/errors.js";
import { formatCount, h } from "../dom.js";
import type { Theme } from "../sealed/messages.js";
import { chartTheme } from "./chart-theme.js";
import type { Spec } from "./check-spec.js";
import { type Drawer, provideDrawer, saveImage } from "./draw.js";
import css from "./vega.css?raw";

const MAX_GENERATED_ROWS = 200_000;

document.head.append(h("style", {}, css));

/** What the spec sets itself outweighs this. */
function configFor({ dark, color, background }: Theme): Config {
  if (!dark) return { background };
  const [line, grid] = ["rgba(255, 255, 255, 0.45)", "rgba(255, 255, 255, 0.14)"];
  const text = { fill: color };
  return {
    background,
    title: { color, subtitleColor: color },
    axis: { domainColor: line, tickColor: line, gridColor: grid },
    text,
    rule: { color },
    style: { "guide-label": text, "guide-title": text, "group-title": text, cell: { stroke: grid } },
  };
}

/** A few characters of a spec can ask for more rows than the frame's process has memory for. */
function checkSequences(spec: VegaSpec): VegaSpec {
  for (const step of spec.data?.flatMap((it) => it.transform ?? []) ?? []) {
    if (step.type !== "sequence") continue;
    const rows = (Number(step.stop) - Number(step.start)) / Number(step.step ?? 1);
    if (rows > MAX_GENERATED_ROWS) throw new Error(`it generates more than ${formatCount(MAX_GENERATED_ROWS)} rows`);
  }
  return spec;
}

async function show(element: HTMLElement, spec: Spec, mode: "vega" | "vega-lite", theme: Theme): Promise<Result> {
  // Vega logs what goes wrong and draws the rest, which would pass an empty chart off as the answer.
  const problems: string[] = [];
  const logger = vega.logger(vega.Error, undefined, (_method, _level, [problem]) => problems.push(messageOf(problem)));
  const refuse = (url: string) => Promise.reject(new Error(`outputs make no requests, so ${url} was not loaded`));
  const loader = {
    sanitize: (url: string, { context }: { context?: string }) =>
      context === "image" && url.startsWith("data:image/") ? Promise.resolve({ href: url }) : refuse(url),
    load(url: string) {
      if (url.startsWith("data:")) return fetch(url).then((response) => response.text());
      problems.push(`its data is at ${url}, and outputs make no requests. Give the chart the data itself`);
      return refuse(url);
    },
  } as Loader;
  // Through `usermeta`, a spec could set any of these options.
  const result = await embed(element, { ...spec, usermeta: undefined } as VegaSpec, {
    mode,
    ast: true,
    actions: false,
    config: configFor(chartTheme(spec, theme)),
    tooltip: { theme: theme.dark ? "dark" : "light" },
    patch: checkSequences,
    loader,
    logger,
  });
  if (problems.length === 0) return result;
  result.finalize();
  throw new Error(problems[0]);
}

function drawer(mode: "vega" | "vega-lite"): Drawer {
  return async (element, spec, page) => {
    const chart = element.appendChild(h("div"));
    element.classList.add("vega-chart");
    let drawn = await show(chart, spec, mode, page.theme);
    element.append(h("button", { onclick: () => saveImage(page, drawn.view.toImageURL("png", 2)) }, "Save as PNG"));
    return {
      async restyle() {
        // What a person has chosen is in the signals of bound inputs, and in Vega-Lite's stores of selections.
        const bound = new Set(drawn.vgSpec.signals?.filter((it) => "bind" in it).map((it) => it.name));
        const chosen = drawn.view.getState({
          signals: (name = "") => bound.has(name),
          data: (name = "") => name.endsWith("_store"),
          recurse: false,
        });
        drawn.finalize();
        drawn = await show(chart, spec, mode, page.theme);
        drawn.view.setState(chosen);
      },
      toSvg: () => drawn.view.toSVG(),
      dispose: () => drawn.finalize(),
    };
  };
}

provideDrawer("vega", drawer("vega"));
provideDrawer("vega-lite", drawer("vega-lite"));
