// A line that is being typed, and what each of readline's usual keys does to it.

export interface Line {
  before: string;
  after: string;
}

const letters = new Intl.Segmenter();
const firstLetter = (text: string) => letters.segment(text).containing(0)?.segment ?? "";
const lastLetter = (text: string) => letters.segment(text).containing(text.length - 1)?.segment ?? "";
const firstWord = (text: string) => /^\s*\S*/.exec(text)?.[0] ?? "";
const lastWord = (text: string) => /\S*\s*$/.exec(text)?.[0] ?? "";
const all = (text: string) => text;

type Edit = (line: Line) => Line;
type Reach = (text: string) => string;

const eraseBack =
  (reach: Reach): Edit =>
  ({ before, after }) => ({ before: before.slice(0, before.length - reach(before).length), after });
const eraseAhead =
  (reach: Reach): Edit =>
  ({ before, after }) => ({ before, after: after.slice(reach(after).length) });
const moveBack =
  (reach: Reach): Edit =>
  (line) => ({ ...eraseBack(reach)(line), after: reach(line.before) + line.after });
const moveAhead =
  (reach: Reach): Edit =>
  (line) => ({ ...eraseAhead(reach)(line), before: line.before + reach(line.after) });

const BINDINGS: [keys: string[], Edit][] = [
  [["\x7f", "\b"], eraseBack(lastLetter)],
  [["\x17", "\x1b\x7f"], eraseBack(lastWord)],
  [["\x15"], eraseBack(all)],
  [["\x1b[3~", "\x04"], eraseAhead(firstLetter)],
  [["\x0b"], eraseAhead(all)],
  [["\x1b[D", "\x02"], moveBack(lastLetter)],
  [["\x1b[1;5D", "\x1b[1;3D", "\x1bb"], moveBack(lastWord)],
  [["\x1b[H", "\x01"], moveBack(all)],
  [["\x1b[C", "\x06"], moveAhead(firstLetter)],
  [["\x1b[1;5C", "\x1b[1;3C", "\x1bf"], moveAhead(firstWord)],
  [["\x1b[F", "\x05"], moveAhead(all)],
];

/**
 * Any other control sequence changes nothing. That includes the terminal's answers to a program's queries, by which
 * output could otherwise type a command.
 */
export function edit(line: Line, key: string): Line {
  const [, bound] = BINDINGS.find(([keys]) => keys.includes(key)) ?? [];
  return bound?.(line) ?? (/^[^\P{Cc}\t]/u.test(key) ? line : { ...line, before: line.before + key });
}

/** Cuts what the terminal sends into keys. It sends an escape sequence by itself, and pasted text all at once. */
export function keysIn(data: string): string[] {
  return data.startsWith("\x1b") ? [data] : (data.match(/\p{Cc}|\P{Cc}+/gu) ?? []);
}
