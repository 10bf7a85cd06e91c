// Decides which lines of two texts have no partner. There are often many shortest answers, and a general library picks
// other ones than git, which changes both a diff's hunks and whether a merge conflicts. These searches pick as git does.

import type { Process } from "../../../system/process.js";

/** Equal lines have equal numbers. A mark of 1 means that the line has no partner. */
export interface Side {
  lines: Int32Array;
  marks: Uint8Array;
}

type Box = [aStart: number, aEnd: number, bStart: number, bEnd: number];

const part = ({ lines, marks }: Side, start: number, end: number): Side => ({
  lines: lines.subarray(start, end),
  marks: marks.subarray(start, end),
});

/** A power of two near the square root. */
const roughRoot = (count: number) => 2 ** Math.ceil((32 - Math.clz32(count)) / 2);

function placesOf(lines: Int32Array, start = 0, end = lines.length): Map<number, number[]> {
  const places = new Map<number, number[]>();
  for (let at = start; at < end; at++)
    places.get(lines[at] as number)?.push(at) ?? places.set(lines[at] as number, [at]);
  return places;
}

function withoutSameEnds(a: Int32Array, b: Int32Array, [aStart, aEnd, bStart, bEnd]: Box): Box {
  while (aStart < aEnd && bStart < bEnd && a[aStart] === b[bStart]) [aStart, bStart] = [aStart + 1, bStart + 1];
  while (aStart < aEnd && bStart < bEnd && a[aEnd - 1] === b[bEnd - 1]) [aEnd, bEnd] = [aEnd - 1, bEnd - 1];
  return [aStart, aEnd, bStart, bEnd];
}

const [ABSENT, RARE, COMMON] = [0, 1, 2];
const [MOST_TWINS, NEIGHBOURS, LEAST_EFFORT] = [1024, 100, 256];

/** The places worth searching: not lines that the other text lacks, nor common ones that lie among those. */
function candidatesOf(side: Side, start: number, end: number, other: Int32Array): number[] {
  const [places, many] = [placesOf(other), Math.min(roughRoot(side.lines.length), MOST_TWINS)];
  const kinds = Array.from(side.lines.subarray(start, end), (line) => {
    const twins = places.get(line)?.length ?? 0;
    return twins === 0 ? ABSENT : twins < many ? RARE : COMMON;
  });
  const runFrom = (at: number, step: number) => {
    const run = { absent: 0, common: 1 };
    for (let far = 1; far <= NEIGHBOURS && (kinds[at + far * step] ?? RARE) !== RARE; far++)
      run[kinds[at + far * step] === ABSENT ? "absent" : "common"]++;
    return run;
  };
  const isLost = (at: number) => {
    const [up, down] = [runFrom(at, -1), runFrom(at, 1)];
    return up.absent > 0 && down.absent > 0 && 3 * (up.common + down.common) < up.absent + down.absent;
  };
  return kinds.flatMap((kind, at) => (kind === RARE || (kind === COMMON && !isLost(at)) ? [start + at] : []));
}

/** Myers's search from both ends at once. Diagonal `k` holds the points where a's place exceeds b's by `k`. */
class Search {
  private readonly ahead: Int32Array;
  private readonly behind: Int32Array;
  private readonly zero: number;
  private readonly effort: number;

  constructor(
    private readonly a: Int32Array,
    private readonly b: Int32Array,
  ) {
    const diagonals = a.length + b.length + 3;
    [this.ahead, this.behind] = [new Int32Array(diagonals), new Int32Array(diagonals)];
    this.zero = b.length + 1;
    this.effort = Math.max(roughRoot(diagonals), LEAST_EFFORT);
  }

  /** A point on a shortest way through the box or, if that takes too long, the furthest that either end has come. */
  middleOf([aStart, aEnd, bStart, bEnd]: Box): [a: number, b: number] {
    const { a, b, ahead, behind, zero } = this;
    const [lowest, highest] = [aStart - bEnd + zero, aEnd - bStart + zero];
    const front = { low: aStart - bStart + zero, high: aStart - bStart + zero };
    const back = { low: aEnd - bEnd + zero, high: aEnd - bEnd + zero };
    const isOdd = (front.low - back.low) % 2 !== 0;
    [ahead[front.low], behind[back.low]] = [aStart, aEnd];
    const widen = (range: typeof front, reach: Int32Array, wall: number) => {
      if (range.low > lowest) reach[--range.low - 1] = wall;
      else range.low++;
      if (range.high < highest) reach[++range.high + 1] = wall;
      else range.high--;
    };
    for (let cost = 0; cost < this.effort; cost++) {
      widen(front, ahead, -1);
      for (let k = front.high; k >= front.low; k -= 2) {
        let x = Math.max((ahead[k - 1] as number) + 1, ahead[k + 1] as number);
        while (x < aEnd && x - k + zero < bEnd && a[x] === b[x - k + zero]) x++;
        ahead[k] = x;
        if (isOdd && back.low <= k && k <= back.high && (behind[k] as number) <= x) return [x, x - k + zero];
      }
      widen(back, behind, 2 ** 31 - 1);
      for (let k = back.high; k >= back.low; k -= 2) {
        let x = Math.min(behind[k - 1] as number, (behind[k + 1] as number) - 1);
        while (x > aStart && x - k + zero > bStart && a[x - 1] === b[x - k + zero - 1]) x--;
        behind[k] = x;
        if (!isOdd && front.low <= k && k <= front.high && x <= (ahead[k] as number)) return [x, x - k + zero];
      }
    }
    let best = { gain: -1, x: 0, k: 0 };
    for (let k = back.high; k >= back.low; k -= 2) {
      const x = Math.max(behind[k] as number, aStart, bStart + k - zero);
      const gain = aEnd + bEnd - (2 * x - k + zero);
      if (gain > best.gain) best = { gain, x, k };
    }
    for (let k = front.high; k >= front.low; k -= 2) {
      const x = Math.min(ahead[k] as number, aEnd, bEnd + k - zero);
      const gain = 2 * x - k + zero - aStart - bStart;
      if (gain > best.gain) best = { gain, x, k };
    }
    return [best.x, best.x - best.k + zero];
  }
}

export async function myers(process: Process, old: Side, now: Side): Promise<void> {
  const ends = withoutSameEnds(old.lines, now.lines, [0, old.lines.length, 0, now.lines.length]);
  const [aPlaces, bPlaces] = [
    candidatesOf(old, ends[0], ends[1], now.lines),
    candidatesOf(now, ends[2], ends[3], old.lines),
  ];
  old.marks.fill(1, ends[0], ends[1]);
  now.marks.fill(1, ends[2], ends[3]);
  for (const at of aPlaces) old.marks[at] = 0;
  for (const at of bPlaces) now.marks[at] = 0;
  const a = Int32Array.from(aPlaces, (at) => old.lines[at] as number);
  const b = Int32Array.from(bPlaces, (at) => now.lines[at] as number);
  const search = new Search(a, b);
  const boxes: Box[] = [[0, a.length, 0, b.length]];
  for (let next = boxes.pop(); next; next = boxes.pop()) {
    if (process.mustPause()) await process.pause();
    const box = withoutSameEnds(a, b, next);
    const [aStart, aEnd, bStart, bEnd] = box;
    if (aStart < aEnd && bStart < bEnd) {
      const [x, y] = search.middleOf(box);
      boxes.push([aStart, x, bStart, y], [x, aEnd, y, bEnd]);
      continue;
    }
    for (const at of aPlaces.slice(aStart, aEnd)) old.marks[at] = 1;
    for (const at of bPlaces.slice(bStart, bEnd)) now.marks[at] = 1;
  }
}

const MOST_REPEATS = 64;

/** The longest shared run among those whose rarest line is the rarest. */
function anchorIn(a: Int32Array, b: Int32Array, [aStart, aEnd, bStart, bEnd]: Box): Box | "none" | "too common" {
  const places = placesOf(a, aStart, aEnd);
  const countAt = (at: number) => places.get(a[at] as number)?.length ?? 0;
  let [best, rarity, sharesAny]: [Box | undefined, number, boolean] = [undefined, MOST_REPEATS + 1, false];
  for (let y = bStart, nextY = y + 1; y < bEnd; y = nextY++) {
    const twins = places.get(b[y] as number) ?? [];
    sharesAny ||= twins.length > 0;
    let covered = 0;
    for (const x of twins.length > rarity ? [] : twins) {
      if (x < covered) continue;
      let [up, down, count] = [0, 1, twins.length];
      while (x - up > aStart && y - up > bStart && a[x - up - 1] === b[y - up - 1])
        count = Math.min(count, countAt(x - ++up));
      while (x + down < aEnd && y + down < bEnd && a[x + down] === b[y + down])
        count = Math.min(count, countAt(x + down++));
      [covered, nextY] = [x + down, Math.max(nextY, y + down)];
      if (count < rarity || up + down > (best ? best[1] - best[0] : 1))
        [best, rarity] = [[x - up, x + down, y - up, y + down], count];
    }
  }
  return best && rarity <= MOST_REPEATS ? best : sharesAny ? "too common" : "none";
}

/** The search that git's merges use. */
export async function histogram(process: Process, old: Side, now: Side): Promise<void> {
  const boxes: Box[] = [[0, old.lines.length, 0, now.lines.length]];
  for (let box = boxes.pop(); box; box = boxes.pop()) {
    if (process.mustPause()) await process.pause();
    const [aStart, aEnd, bStart, bEnd] = box;
    const anchor = anchorIn(old.lines, now.lines, box);
    const [a, b] = [part(old, aStart, aEnd), part(now, bStart, bEnd)];
    if (anchor === "too common") await myers(process, a, b);
    else if (anchor === "none") for (const { marks } of [a, b]) marks.fill(1);
    else boxes.push([aStart, anchor[0], bStart, anchor[2]], [anchor[1], aEnd, anchor[3], bEnd]);
  }
}
