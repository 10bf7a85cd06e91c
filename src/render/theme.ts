import markupCss from "./markup.css?inline";
import mathsCss from "./maths.css?inline";
import outputCss from "./output.css?inline";
import { styled } from "./styled.js";

export const themeCss = outputCss + markupCss + mathsCss;

/** The outermost element of all that we draw, with the classes `sandtab-output` and `sandtab-<kind>`. */
export function block(kind: string, ...children: Node[]): HTMLElement {
  return styled(`sandtab-output sandtab-${kind}`, themeCss, ...children);
}
