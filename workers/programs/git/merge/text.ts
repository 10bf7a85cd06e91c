// Joins two edited versions of a text, with conflicts cut and marked as git does it.

import type { Process } from "../../../system/process.js";
import { splitLines } from "../../compare/align.js";
import { type Edit, type EditOptions, editsBetween } from "../diff/edits.js";

export type Three<T> = [base: T, ours: T, theirs: T];
export const CONFLICT_STYLES = ["merge", "diff3", "zdiff3"] as const;

export interface TextOptions extends EditOptions {
  labels: Three<string>;
  markerSize: number;
  style: (typeof CONFLICT_STYLES)[number];
  /** What is taken where the sides conflict. */
  favours?: "ours" | "theirs" | "union";
}

type Range = [from: number, to: number];

/** A place where the result may differ from our side. In one that is "same", both made one change in different steps. */
interface Region {
  kind: "ours" | "theirs" | "same" | "conflict";
  base: Range;
  ours: Range;
  theirs: Range;
}

/** Conflicts with no more than this many lines between them read better as one. */
const MOST_BETWEEN = 3;

/** One side's edits, read in step with the base. */
class Editor {
  private next = 0;
  /** How many lines it has gained so far. */
  gain = 0;

  constructor(private readonly edits: Edit[]) {}

  get start(): number {
    return this.edits[this.next]?.from ?? Infinity;
  }

  take(): Edit {
    const edit = this.edits[this.next++] as Edit;
    this.gain = edit.newTo - edit.to;
    return edit;
  }
}

/** Edits that overlap or touch in the base make one region. */
function findRegions([, ours, theirs]: Three<string[]>, us: Editor, them: Editor): Region[] {
  const regions: Region[] = [];
  while (Math.min(us.start, them.start) < Infinity) {
    const from = Math.min(us.start, them.start);
    const [ourFrom, theirFrom] = [from + us.gain, from + them.gain];
    const [mine, others]: [Edit[], Edit[]] = [[], []];
    let to = from;
    while (Math.min(us.start, them.start) <= to) {
      const [editor, taken] = us.start <= to ? [us, mine] : [them, others];
      taken.push(editor.take());
      to = Math.max(to, (taken.at(-1) as Edit).to);
    }
    const kind = others.length === 0 ? "ours" : mine.length === 0 ? "theirs" : "conflict";
    const region: Region = {
      kind,
      base: [from, to],
      ours: [ourFrom, to + us.gain],
      theirs: [theirFrom, to + them.gain],
    };
    const isOneEdit = [mine, others].every(([edit]) => edit?.from === from && edit.to === to);
    if (!isOneEdit || ours.slice(...region.ours).join("") !== theirs.slice(...region.theirs).join(""))
      regions.push(region);
  }
  return regions;
}

/** Leaves in conflict only the lines in which the sides differ from each other. */
async function narrow(
  process: Process,
  [, ours, theirs]: Three<string[]>,
  regions: Region[],
  options: EditOptions,
): Promise<Region[]> {
  const narrowed: Region[] = [];
  const add = (region: Region) => {
    const last = narrowed.at(-1);
    if (last?.kind === "conflict" && region.kind === "conflict" && region.ours[0] - last.ours[1] <= MOST_BETWEEN)
      [last.ours[1], last.theirs[1]] = [region.ours[1], region.theirs[1]];
    else narrowed.push(region);
  };
  for (const region of regions) {
    const [a, b] = [ours.slice(...region.ours), theirs.slice(...region.theirs)];
    if (region.kind !== "conflict" || a.length === 0 || b.length === 0) {
      add(region);
      continue;
    }
    const [edits, [x], [y]] = [await editsBetween(process, a, b, options), region.ours, region.theirs];
    if (edits.length === 0) add({ ...region, kind: "same" });
    for (const it of edits) add({ ...region, ours: [x + it.from, x + it.to], theirs: [y + it.newFrom, y + it.newTo] });
  }
  return narrowed;
}

function trimSharedEnds([, a, b]: Three<string[]>, { ours, theirs }: Region): void {
  const hasLines = () => ours[0] < ours[1] && theirs[0] < theirs[1];
  for (; hasLines() && a[ours[0]] === b[theirs[0]]; theirs[0]++) ours[0]++;
  for (; hasLines() && a[ours[1] - 1] === b[theirs[1] - 1]; theirs[1]--) ours[1]--;
}

/** Markers end in CRLF if the base's first line does, and neither side's line before them says otherwise. */
function lineEndAt([base, ours, theirs]: Three<string[]>, region: Region): string {
  const isCrlf = (lines: string[], at: number) =>
    (lines[at]?.endsWith("\n") ? lines[at] : lines[at - 1])?.endsWith("\r\n");
  const sides = [isCrlf(ours, Math.max(0, region.ours[0] - 1)), isCrlf(theirs, Math.max(0, region.theirs[0] - 1))];
  return !sides.includes(false) && isCrlf(base, 0) ? "\r\n" : "\n";
}

function showRegion(versions: Three<string[]>, region: Region, options: TextOptions): string {
  const { labels, markerSize, style, favours } = options;
  const [base = "", ours = "", theirs = ""] = [region.base, region.ours, region.theirs].map((range, side) =>
    versions[side]?.slice(...range).join(""),
  );
  const kind = region.kind === "conflict" ? favours : region.kind;
  if (kind && kind !== "union") return kind === "theirs" ? theirs : ours;
  const end = lineEndAt(versions, region);
  const ended = (text: string) => (text === "" || text.endsWith("\n") ? text : text + end);
  if (kind) return ended(ours) + theirs;
  const marker = (sign: string, label?: string) => `${sign.repeat(markerSize)}${label ? ` ${label}` : ""}${end}`;
  const middle = style === "merge" ? "" : marker("|", labels[0]) + ended(base);
  return marker("<", labels[1]) + ended(ours) + middle + marker("=") + ended(theirs) + marker(">", labels[2]);
}

export async function mergeText(
  process: Process,
  texts: Three<string>,
  options: TextOptions,
): Promise<{ text: string; isClean: boolean }> {
  const versions = texts.map(splitLines) as Three<string[]>;
  const [base, ours, theirs] = versions;
  const editorOf = async (side: string[]) => new Editor(await editsBetween(process, base, side, options));
  let regions = findRegions(versions, await editorOf(ours), await editorOf(theirs));
  if (options.style === "merge") regions = await narrow(process, versions, regions, options);
  let [text, copied] = ["", 0];
  for (const region of regions) {
    if (options.style === "zdiff3" && region.kind === "conflict") trimSharedEnds(versions, region);
    text += ours.slice(copied, region.ours[0]).join("") + showRegion(versions, region, options);
    copied = region.ours[1];
  }
  const isClean = options.favours !== undefined || regions.every(({ kind }) => kind !== "conflict");
  return { text: text + ours.slice(copied).join(""), isClean };
}
