/** Tk's names, where they differ from the browser's. */
const TK_NAMES: Record<string, string> = {
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  " ": "space",
  Enter: "Return",
  Backspace: "BackSpace",
  PageUp: "Prior",
  PageDown: "Next",
  Shift: "Shift_L",
  Control: "Control_L",
  "+": "plus",
  "-": "minus",
  "*": "asterisk",
  "/": "slash",
  "=": "equal",
  ".": "period",
  ",": "comma",
  ";": "semicolon",
  ":": "colon",
  "?": "question",
  "!": "exclam",
  "<": "less",
  ">": "greater",
  "[": "bracketleft",
  "]": "bracketright",
};

const ARROWS: Record<string, string> = { Left: "←", Up: "↑", Down: "↓", Right: "→" };

/** The names by which a program may have bound a key. */
export function namesOf(key: string): string[] {
  return TK_NAMES[key] ? [TK_NAMES[key], key] : [key];
}

/** Each key's name and the label of its button, with the arrows first. */
export function labelled(names: string[]): [string, string][] {
  const ordered = new Set([...Object.keys(ARROWS).filter((name) => names.includes(name)), ...names]);
  return [...ordered].map((name) => [name, Object.hasOwn(ARROWS, name) ? (ARROWS[name] as string) : name.slice(0, 20)]);
}
