import { serveStatic } from "../../scripts/static-server.js";

export const display = (data, metadata = {}) => ({ output_type: "display_data", data, metadata });

/** Serves dist/lib under /lib/, and an empty page. `headersFor` gives further headers for a path. */
export function serveLibrary(headersFor = (_path) => ({})) {
  return serveStatic({ "/lib/": "dist/lib" }, (request, response) => {
    for (const [name, value] of Object.entries(headersFor(request.url))) response.setHeader(name, value);
    if (request.url !== "/") return false;
    response.setHeader("Content-Type", "text/html");
    response.end('<!doctype html><meta name="color-scheme" content="light dark"><title>Test</title><body>');
    return true;
  });
}

/** Renders outputs in a new element with this id. It is text, since Vitest would rewrite an `import()` in a function. */
export function render(page, id, outputs, options = {}) {
  return page.evaluate(`import("/lib/render.js").then(({ renderOutput }) => {
    const element = document.body.appendChild(Object.assign(document.createElement("div"), { id: "${id}" }));
    for (const output of ${JSON.stringify(outputs)}) renderOutput(output, element, ${JSON.stringify(options)});
  })`);
}

/** What is in the sealed frame under a Playwright locator. */
export const inside = (locator) => locator.frameLocator("iframe").frameLocator("iframe");

export const bars = {
  data: { values: [31, 45].map((cups, day) => ({ day, cups })) },
  mark: { type: "bar", tooltip: true },
  encoding: { x: { field: "day", type: "ordinal" }, y: { field: "cups", type: "quantitative" } },
};

export const VEGA_LITE = "application/vnd.vegalite.v6+json";
export const PLOTLY = "application/vnd.plotly.v1+json";
export const html = (markup) => display({ "text/html": markup });
export const line = { data: [{ x: [1, 2, 3], y: [5, 9, 7] }], layout: { title: { text: "Cups" } } };

/** For `serveLibrary`: what a host sends that wants scripts cut off from the network. */
export const withAllowlist = (path) => (path.endsWith("/wrapper.html") ? { "Connection-Allowlist": "()" } : {});
