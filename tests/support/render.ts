import { renderOutput } from "sandtab/render";
import { onTestFinished } from "vitest";

export const display = (data, metadata = {}) => ({ output_type: "display_data", data, metadata });
export const html = (markup) => display({ "text/html": markup });
export const stream = (text, name = "stdout") => ({ output_type: "stream", name, text });

/** An element that is in the page until the test ends. */
export function mount(parent = document.body) {
  const element = parent.appendChild(parent.ownerDocument.createElement("div"));
  onTestFinished(() => element.remove());
  return element;
}

export function show(output, options) {
  const element = mount();
  renderOutput(output, element, options);
  return element;
}

/** A same-origin frame that has loaded `srcdoc`, for as long as the test runs. */
export async function mountFrame(srcdoc) {
  const frame = Object.assign(document.createElement("iframe"), { srcdoc });
  const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
  mount().append(frame);
  await loaded;
  return frame;
}

/** A red PNG of 4 by 2 pixels, as base64. */
export function redPng() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 4, height: 2 });
  Object.assign(canvas.getContext("2d"), { fillStyle: "red" }).fillRect(0, 0, 4, 2);
  return canvas.toDataURL().split(",")[1];
}

export const styleOf = (element, selector) => getComputedStyle(element.querySelector(selector));
export const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><rect width="9" height="9"/></svg>';
export const styler = `<style type="text/css">#T_1_row0_col0, #T_1_row9 { background-color: #ff0000; }
  #T_1 td:not(#a, #b) { padding: 7px }</style><table id="T_1"><tr><td id="T_1_row0_col0">1</td><td>2</td></tr></table>`;
