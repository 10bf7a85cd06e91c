import { h } from "../dom.js";
import type { Theme } from "./messages.js";

let pixel: CanvasRenderingContext2D | null | undefined;

/** Any CSS colour as red, green, blue and alpha from 0 to 255. Chart libraries know none of the newer notations. */
function channels(color: string): number[] {
  pixel ??= h("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
  if (!pixel) return [0, 0, 0, 0];
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = color;
  pixel.fillRect(0, 0, 1, 1);
  return [...pixel.getImageData(0, 0, 1, 1).data];
}

function backgroundBehind(element: Element): string | undefined {
  const [red, green, blue, alpha] = channels(getComputedStyle(element).backgroundColor);
  if (alpha === 255) return `rgb(${red}, ${green}, ${blue})`;
  const outer = element.assignedSlot ?? element.parentElement ?? (element.getRootNode() as ShadowRoot).host;
  return outer && backgroundBehind(outer);
}

/** The page counts as dark where its text is light, whatever made it so. */
export function themeAt(element: Element): Theme {
  const { color, fontFamily, fontSize } = getComputedStyle(element);
  const [red = 0, green = 0, blue = 0] = channels(color);
  const dark = 0.3 * red + 0.59 * green + 0.11 * blue > 140;
  const background = backgroundBehind(element) ?? (dark ? "rgb(18, 18, 18)" : "rgb(255, 255, 255)");
  return { dark, color: `rgb(${red}, ${green}, ${blue})`, background, fontFamily, fontSize };
}

/** A change of inherited colour has no event of its own, but it does start a transition. */
export function watchTheme(element: HTMLElement, changed: () => void): void {
  element.style.setProperty("transition", "color 1ms", "important");
  element.addEventListener("transitionend", changed);
}
