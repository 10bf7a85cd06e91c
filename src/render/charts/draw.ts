// Runs in a sealed frame. Each chart library is a script of its own, so that any frame can take one on when it needs it.

import type { Page } from "../sealed/inside.js";
import { runScript } from "../sealed/run-script.js";
import type { Spec } from "./check-spec.js";
import type { ChartKind } from "./kinds.js";

export interface ChartRequest {
  kind: ChartKind;
  spec: Spec;
  /** To run first, each under a name that is its alone. */
  scripts: (readonly [name: string, script: Blob])[];
}

export type ChartPage = Pick<Page, "theme" | "save">;

export interface DrawnChart {
  /** Takes on the page's present theme, and keeps what a person has zoomed to or chosen. */
  restyle(): Promise<unknown>;
  toSvg(): Promise<string>;
  dispose(): void;
}

export type Drawer = (element: HTMLElement, spec: Spec, page: ChartPage) => Promise<DrawnChart>;

const keyOf = (kind: ChartKind) => Symbol.for(`sandtab.${kind}`);
const started = new Map<string, Promise<void>>();

/** How a chart library's script makes itself known. */
export function provideDrawer(kind: ChartKind, drawer: Drawer): void {
  Reflect.set(window, keyOf(kind), drawer);
}

/** Draws in `element`, which must be in the document. It rejects with a reason that can follow a colon. */
export async function drawChart(element: HTMLElement, request: ChartRequest, page: ChartPage): Promise<DrawnChart> {
  for (const [name, script] of request.scripts) {
    if (!started.has(name)) started.set(name, runScript(script));
    await started.get(name);
  }
  const drawer: Drawer | undefined = Reflect.get(window, keyOf(request.kind));
  if (!drawer) throw new Error("the code that draws it did not start in this browser");
  return drawer(element, request.spec, page);
}

/** `fetch` is the browser's one call that turns a data: URL into bytes. */
export async function saveImage(page: ChartPage, dataUrl: Promise<string>): Promise<void> {
  page.save(await (await fetch(await dataUrl)).blob());
}
