// Guests choose their colours for a white page with black text. These keep what they make readable on a dark one.

/** The relative luminance at which black and white text stand out equally. */
const MIDDLE = 0.18;

let parser: CanvasRenderingContext2D | null | undefined;

/** Undefined unless `colour` is opaque, and the same wherever it stands. */
function isLight(colour: string): boolean | undefined {
  parser ??= document.createElement("canvas").getContext("2d");
  if (!parser || /currentcolor/i.test(colour)) return;
  parser.fillStyle = "transparent";
  parser.fillStyle = colour;
  const channels = /^#(..)(..)(..)$/.exec(parser.fillStyle)?.slice(1);
  if (!channels) return;
  const [red = 0, green = 0, blue = 0] = channels.map((hex) => (Number.parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > MIDDLE;
}

/** What the background that `style` sets, if any, asks of the text on it. It must yield to the guest's own rules. */
export function textOn(style: CSSStyleDeclaration): Record<string, string> {
  const light = isLight(style.backgroundColor);
  if (light !== undefined) return { color: light ? "black" : "white", "color-scheme": light ? "light" : "dark" };
  // A background that cannot be judged is taken to suit the colours that the guest put on it.
  return /background[^;]*(var|gradient)\(/.test(style.cssText) ? { "color-scheme": "light" } : {};
}

/** Gives a dark text colour a paler twin, which shows wherever the colour scheme is dark. */
export function adaptTextColour(style: CSSStyleDeclaration): void {
  const { color } = style;
  if (isLight(color) !== false || isLight(style.backgroundColor) !== undefined) return;
  const adapted = `light-dark(${color}, color-mix(in srgb, ${color} 35%, white))`;
  style.setProperty("color", adapted, style.getPropertyPriority("color"));
}
