import type { WidgetModel, WidgetPatch } from "../../protocol/widgets.js";
import type { ChartRequest } from "../charts/draw.js";
import type { Chart } from "../charts/kinds.js";

/** What is not state, such as a click. It is never merged with another, and never dropped. */
export interface CustomMessage {
  id: string;
  content: unknown;
  buffers: Uint8Array[];
}

export type ToWidgetFrame =
  | { type: "draw"; root: string; runsScripts: boolean }
  /** Whole models that are new to the frame, patches to the others, and null for those that it is to forget. */
  | { type: "models"; models: [string, WidgetModel | WidgetPatch | null][]; changesSeen: number }
  | ({ type: "custom" } & CustomMessage)
  /** What draws a chart that the frame asked about, or why it cannot be drawn. */
  | { type: "chart"; serial: number; answer: ChartRequest | string };

export type FromWidgetFrame =
  | { type: "change"; id: string; patch: WidgetPatch }
  | ({ type: "custom" } & CustomMessage)
  | { type: "chart"; serial: number; chart: Chart };
