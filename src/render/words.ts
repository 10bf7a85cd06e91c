/** By the English text. */
let translations = new Map<string, string>();

/** Each is called when the words change. */
export const wordListeners = new Set<() => void>();

/** Every word that a reader sees goes through here. `{name}` in the text stands for that value. */
export function say(english: string, values: Record<string, unknown> = {}): string {
  return (translations.get(english) || english).replace(/{(\w+)}/g, (whole, name) => `${values[name] ?? whole}`);
}

/**
 * Gives the page's cells other words, each under its English text, in place of any that were given before. What is left
 * out stays English. docs/reference/translating.md lists them all.
 */
export function translate(words: Record<string, string>): void {
  const entries = Object.entries(words);
  const [wrong] = entries.find(([, text]) => typeof text !== "string") ?? [];
  if (wrong !== undefined) throw new TypeError(`The translation of "${wrong}" is not a string`);
  translations = new Map(entries);
  for (const listener of wordListeners) listener();
}
