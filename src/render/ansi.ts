/** What SGR escape codes have set, as CSS properties. Never changed in place, so equal styles are often identical. */
export type TextStyle = Readonly<
  Partial<Record<"color" | "backgroundColor" | "fontWeight" | "fontStyle" | "opacity" | "textDecoration", string>>
>;

export const PLAIN: TextStyle = {};

const names = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const hues = ["#666", "#f0333c", "#12a348", "#c28a00", "#3380ff", "#c445d6", "#009fb3", "#999"];

const switches: Record<number, TextStyle> = {
  1: { fontWeight: "bold" },
  2: { opacity: "0.7" },
  3: { fontStyle: "italic" },
  4: { textDecoration: "underline" },
  9: { textDecoration: "line-through" },
  22: { fontWeight: "", opacity: "" },
  23: { fontStyle: "" },
  24: { textDecoration: "" },
  29: { textDecoration: "" },
  39: { color: "" },
  49: { backgroundColor: "" },
};

type Layer = "color" | "backgroundColor";

/** One of the 256 colours. The first 16 are mixed with what is round them, to be legible on light and on dark. */
function paletteColor(index: number, layer: Layer): string {
  if (index < 16) {
    const mix = layer === "color" ? "70%, currentColor" : "30%, transparent";
    return `var(--sandtab-ansi-${names[index % 8]}, color-mix(in srgb, ${hues[index % 8]} ${mix}))`;
  }
  if (index >= 232) return rgb(Array(3).fill(8 + (index - 232) * 10));
  const levels = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  return rgb(levels.map((level) => level && 55 + level * 40));
}

function rgb(channels: number[]): string {
  return `rgb(${channels.join(" ")})`;
}

/** The style after `ESC [ parameters m`. */
export function applySgr(before: TextStyle, parameters: string): TextStyle {
  const codes = parameters.split(/[;:]/).map(Number);
  let style = before;
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const tens = Math.floor(code / 10);
    const layer = tens === 3 || tens === 9 ? "color" : "backgroundColor";
    if (code === 0) style = PLAIN;
    else if (code in switches) style = { ...style, ...switches[code] };
    else if (code === 38 || code === 48) {
      const color = codes.shift() === 5 ? paletteColor(codes.shift() ?? 0, layer) : rgb(codes.splice(0, 3));
      style = { ...style, [layer]: color };
    } else if ([3, 4, 9, 10].includes(tens)) style = { ...style, [layer]: paletteColor(code % 10, layer) };
  }
  return style;
}
