export function omission(chars: number): string {
  return `\n[… ${chars} characters left out …]\n`;
}

/** The nearest index at or before `index` that does not split a surrogate pair. */
export function boundary(text: string, index: number): number {
  const code = text.charCodeAt(index);
  return code >= 0xdc00 && code <= 0xdfff ? index - 1 : index;
}

/** Keeps the head and the tail of a text that is over `max` characters. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  const half = Math.max(0, Math.floor((max - omission(text.length).length) / 2));
  const [headEnd, tailStart] = [boundary(text, half), boundary(text, text.length - half)];
  return text.slice(0, Math.max(0, headEnd)) + omission(tailStart - headEnd) + text.slice(tailStart);
}
