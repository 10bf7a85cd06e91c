/** The MIME type under which a bundle holds the spec of a Plotly, Vega or Vega-Lite chart, if it does. */
export function chartTypeOf(data: Record<string, unknown>): string | undefined {
  return Object.keys(data).find((type) => /^application\/vnd\.(plotly|vega|vegalite)\.v\d+[+.]json$/.test(type));
}
