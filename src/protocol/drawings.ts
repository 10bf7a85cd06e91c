// A turtle's drawing is an SVG display, with this beside it.

import { isRecord, joinLines } from "./nbformat.js";
import type { Output } from "./outputs.js";
import { widgetIdOf } from "./widgets.js";

const TYPE = "application/vnd.sandtab.turtle+json";

export const DRAWING_TOPIC = "sandtab.turtle";

export interface Drawing {
  id: string;
  svg: string;
  title: string;
  /** Tk's names for the keys that have handlers. "" stands for any key. */
  keys: string[];
  takesClicks: boolean;
  wantsFocus: boolean;
  /** Its handlers go on although its run has ended. */
  canStop: boolean;
}

export function drawingIn(output: Output): Drawing | undefined {
  const data = output?.output_type === "display_data" && isRecord(output.data) ? output.data : {};
  const [about, svg] = [data[TYPE], data[TYPE] && joinLines(data["image/svg+xml"])];
  if (!isRecord(about) || typeof svg !== "string") return;
  return {
    id: String(about.id),
    svg,
    title: String(about.title ?? ""),
    keys: Array.isArray(about.keys) ? about.keys.slice(0, 200).map(String) : [],
    takesClicks: about.takesClicks === true,
    wantsFocus: about.wantsFocus === true,
    canStop: about.canStop === true,
  };
}

/** Whether the output is a widget or a drawing that responds, which it does only if it is shown with its `context`. */
export function needsContext(output: Output): boolean {
  const drawing = drawingIn(output);
  return drawing ? drawing.keys.length > 0 || drawing.takesClicks || drawing.canStop : widgetIdOf(output) !== undefined;
}
