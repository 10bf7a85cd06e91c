import type { Output } from "../../protocol/outputs.js";
import { modelsOf, reachable, WIDGET_STATE, type WidgetModel, widgetIdOf } from "../../protocol/widgets.js";

/** For saved markup, which has no frames: a widget becomes the values of its controls, and what its Outputs hold. */
export function withStillWidgets(outputs: readonly Output[]): Output[] {
  return outputs.flatMap((output) => {
    const root = widgetIdOf(output);
    if (root === undefined || !("metadata" in output)) return output;
    const models = modelsOf(output.metadata?.[WIDGET_STATE]);
    const parts = [...reachable(root, (id) => models.get(id)).values()].flatMap(stillParts);
    return parts.length > 0 ? parts : output;
  });
}

function stillParts({ model_name: name, state }: WidgetModel): Output[] {
  const shown = (type: string, text: string): Output[] => [
    { output_type: "display_data", data: { [type]: text }, metadata: {} },
  ];
  // A widget inside an Output is a model of its own, and comes in its turn.
  if (Array.isArray(state.outputs)) return state.outputs.filter((output) => widgetIdOf(output) === undefined);
  const labels = state._options_labels;
  const value = Array.isArray(labels) ? [state.index].flat().map((index) => labels[Number(index ?? -1)]) : state.value;
  if (name === "HTMLModel") return shown("text/html", String(value));
  const values = [value].flat().filter((it) => it !== undefined && it !== "" && typeof it !== "object");
  return values.length > 0
    ? shown("text/plain", [state.description, values.join(", ")].filter(Boolean).join(": "))
    : [];
}
