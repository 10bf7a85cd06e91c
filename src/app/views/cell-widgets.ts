import { useEffect, useState } from "preact/hooks";
import type { Context, Output } from "sandtab";
import { needsContext, type RenderOptions, widgetIdOf, withWidgetState } from "sandtab/render";
import type { CellProps } from "./cell-props.js";

/**
 * Makes a cell's widgets and drawings live, and keeps their latest look in the cell. It gives undefined until their context has been
 * looked up, since without one they would say that the cell needs running. Other cells never wait for that.
 */
export function useWidgetOptions({ cell, notebook }: CellProps, outputs: readonly Output[]): RenderOptions | undefined {
  const [found, setFound] = useState<{ context?: Context }>();
  const wanted = outputs.some(needsContext) && notebook.contextStamp.value;

  useEffect(() => {
    if (wanted)
      void notebook.widgetContext().then(
        (context) => setFound({ context }),
        () => setFound({}),
      );
  }, [wanted]);

  if (wanted && !found) return undefined;
  return {
    ...found,
    onWidgetState(modelId, state) {
      // The result of a run brings the look with it.
      if (cell.phase.peek() === "running") return;
      notebook.runner.outputs.flush();
      const stored = cell.outputs.peek();
      if (!stored.some((output) => widgetIdOf(output) === modelId)) return;
      cell.setOutputs(stored.map((output) => withWidgetState(output, modelId, state)));
    },
  };
}
