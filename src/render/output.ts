import { messageOf } from "../protocol/errors.js";
import { joinLines } from "../protocol/nbformat.js";
import type { Output } from "../protocol/outputs.js";
import { bundleView } from "./bundle.js";
import { note } from "./dom.js";
import { liveDrawing } from "./live.js";
import type { RenderOptions, ViewOptions } from "./options.js";
import { TextView } from "./text.js";
import { block } from "./theme.js";
import { say } from "./words.js";

export interface OutputView {
  element: HTMLElement;
  /** Present when the output is a stream, which later chunks continue. */
  stream?: TextView;
  /** Shows a later state of the output in the same element. False if it cannot. */
  update?(output: Output): boolean;
}

function draw(output: Output, options: ViewOptions): OutputView {
  switch (output.output_type) {
    case "stream": {
      const name = output.name === "stderr" ? "stderr" : "stdout";
      const text = new TextView(joinLines(output.text) ?? "", name === "stderr" ? options : { whole: options.whole });
      return { element: block(name, text.element), stream: text };
    }
    case "error": {
      const traceback = Array.isArray(output.traceback) ? output.traceback.join("\n") : joinLines(output.traceback);
      const text = traceback || [output.ename || "Error", output.evalue].filter(Boolean).join(": ");
      return { element: block("error", new TextView(text, options).element) };
    }
    case "display_data":
    case "execute_result": {
      const drawing = liveDrawing(output, options);
      if (drawing) return { element: block("display", ...drawing.content), update: drawing.update };
      const footer = options.footerOf?.(output);
      const content = bundleView(output.data, output.metadata, options);
      return { element: block("display", ...content, ...(footer ? [footer] : [])) };
    }
    default:
      throw new Error(`its type, ${JSON.stringify((output as Output).output_type)}, is unknown`);
  }
}

/** Never throws: outputs come from guests and from files, and one that is malformed must not hide the others. */
export function outputView(output: Output, options: ViewOptions): OutputView {
  try {
    if (!output) throw new Error("it is empty");
    return draw(output, options);
  } catch (error) {
    return {
      element: block(
        "display",
        note(say("This output cannot be shown: {message}", { message: messageOf(error).slice(0, 200) })),
      ),
    };
  }
}

/** Appends one output to `element`. Whatever it holds, it runs no script in the page, and none at all but as `scripts` allows. */
export function renderOutput(output: Output, element: HTMLElement, options: RenderOptions = {}): void {
  element.append(outputView(output, options).element);
}
