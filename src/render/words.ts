/** By the English text. */
const translations = new Map<string, string>();

/** Every word that a reader sees goes through here. `{name}` in the text stands for that value. */
export function say(english: string, values: Record<string, unknown> = {}): string {
  return (translations.get(english) ?? english).replace(/{(\w+)}/g, (whole, name) => `${values[name] ?? whole}`);
}
