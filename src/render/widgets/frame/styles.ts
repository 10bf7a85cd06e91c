import iconCss from "@fortawesome/fontawesome-free/css/fontawesome.min.css?raw";
import iconFont from "@fortawesome/fontawesome-free/webfonts/fa-solid-900.woff2?inline";
import variables from "@jupyter-widgets/controls/css/labvariables.css?raw";
import tabs from "@jupyter-widgets/controls/css/lumino.css?raw";
import palette from "@jupyter-widgets/controls/css/materialcolors.css?raw";
import sliders from "@jupyter-widgets/controls/css/nouislider.css?raw";
import controls from "@jupyter-widgets/controls/css/widgets-base.css?raw";
import { h } from "../../dom.js";
import themeCss from "./theme.css?raw";

/** Jupyter's own styles, in the page's colours. Buttons name their icons as Font Awesome does. */
export function addStyles(): void {
  const fontFace = `@font-face { font-family: icons; font-weight: 900; src: url(${iconFont}) }`;
  // Jupyter's built sheet has its colours fixed, so these are its sources. Not being first, their imports do nothing.
  const sheets = [fontFace, palette, variables, tabs, sliders, controls, iconCss, themeCss];
  document.head.append(h("style", {}, sheets.join("\n")));
}
