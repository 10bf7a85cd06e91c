import { type Node, parse } from "acorn";
import { simple } from "acorn-walk";
import MagicString from "magic-string";
import { LOOP_GUARD } from "./messages.js";

/**
 * Has every loop in `source` call the frame's guard, which ends the frame once one task has run too long. Nothing
 * outside a frame can stop its script, and a loop there freezes the contexts' frames in Chromium and the whole page in
 * Firefox. This catches mistakes only: `eval` and recursion pass it. What does not parse is left for the browser to refuse.
 */
export function guardLoops(source: string, sourceType: "script" | "module" = "module"): string {
  const guarded = new MagicString(source);
  const guard = ({ body }: { body: Node }) =>
    void guarded.appendLeft(body.start, `{${LOOP_GUARD}();`).appendLeft(body.end, "}");
  try {
    simple(parse(source, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true }), {
      ForStatement: guard,
      ForInStatement: guard,
      ForOfStatement: guard,
      WhileStatement: guard,
      DoWhileStatement: guard,
    });
  } catch (error) {
    if (error instanceof SyntaxError) return source;
    throw error;
  }
  return guarded.toString();
}
