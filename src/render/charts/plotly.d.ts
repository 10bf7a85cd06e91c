// The part of Plotly that we use. Its package has no types.

declare module "plotly.js-strict-dist-min" {
  const Plotly: {
    newPlot(element: HTMLElement, figure: object): Promise<unknown>;
    relayout(element: HTMLElement, changes: object): Promise<unknown>;
    toImage(element: HTMLElement, options: object): Promise<string>;
    purge(element: HTMLElement): void;
    Icons: { camera: object };
  };
  export default Plotly;
}
