// Draws the lines of `git log --graph`. A line of history is a column, and each column is two characters wide.

type Phase = "rest" | "widening" | "commit" | "forking" | "closing";

export class Graph {
  private commit = "";
  private parents: string[] = [];
  /** The commit that each column leads to, above the current commit and below it. */
  private above: string[] = [];
  private below: string[] = [];
  /** For each character's place, the column below that the line there is heading for. */
  private targets: (number | undefined)[] = [];
  /** The same, for the lines as the last row drew them. */
  private drawn: (number | undefined)[] = [];
  private width = 0;
  private place = 0;
  private lastPlace = 0;
  /** How many more columns a merge leaves than it found. */
  private growth = 0;
  private lastGrowth = 0;
  /** Whether a merge's first parent is in a column to its left. */
  private leansLeft = false;
  private widened = 0;
  private phase: Phase = "rest";
  private lastPhase: Phase = "rest";

  /** Goes on to the next commit. `parents` are those that will be shown. */
  advance(commit: string, parents: string[]): void {
    Object.assign(this, { commit, parents, above: this.below, below: [], targets: [], width: 0, widened: 0 });
    Object.assign(this, { lastPlace: this.place, lastGrowth: this.growth, growth: 0 });
    for (const [place, id] of this.columns().entries()) {
      if (id !== commit) this.addLine(id);
      else {
        this.place = place;
        for (const [at, parent] of parents.entries()) this.addLine(parent, at === 0 && parents.length > 1);
        if (parents.length === 0) this.width += 2;
      }
    }
    this.phase = this.needsRoom() ? "widening" : "commit";
  }

  /** Puts rows of the graph before a commit's lines, and after them any that are still needed. */
  beside(message: string): string {
    let text = "";
    while (this.phase === "widening") text += `${this.nextRow()}\n`;
    text += this.nextRow() + message.replace(/\n(?!$)/g, () => `\n${this.nextRow()}`);
    const isClosed = message.endsWith("\n");
    while (this.phase !== "rest") text += isClosed ? `${this.nextRow()}\n` : `\n${this.nextRow()}`;
    return text;
  }

  /** A row in which every line goes straight on. */
  padding(): string {
    if (this.phase !== "commit") return this.nextRow();
    const extra = Math.max(0, this.parents.length - 2) * 2;
    this.lastPhase = "rest";
    return this.above
      .map((id) => `|${" ".repeat((id === this.commit && extra) || 1)}`)
      .join("")
      .padEnd(this.width);
  }

  private columns(): string[] {
    return this.above.includes(this.commit) ? this.above : [...this.above, this.commit];
  }

  private addLine(id: string, isFirstOfMerge = false): void {
    const column = this.below.includes(id) ? this.below.indexOf(id) : this.below.push(id) - 1;
    if (isFirstOfMerge) {
      const distance = this.place - column;
      this.leansLeft = distance > 0;
      this.growth = this.parents.length - (this.leansLeft ? 2 : 1);
      this.targets[this.width + (this.leansLeft ? -Math.max(1, 2 * distance - 3) : 0)] = column;
      if (!this.leansLeft) this.width += 2;
    } else if (this.growth > 0 && column === this.targets[this.width - 2]) this.growth = -1;
    else {
      this.targets[this.width] = column;
      this.width += 2;
    }
  }

  /** How many parents of a merge of three or more are reached by a row of dashes. */
  private get dashes(): number {
    return this.parents.length - (this.leansLeft ? 3 : 2);
  }

  private needsRoom(): boolean {
    return this.parents.length > 2 && this.place < this.above.length - 1 && this.widened < this.dashes * 2;
  }

  private nextRow(): string {
    const { phase } = this;
    const row = phase === "rest" ? "| ".repeat(this.below.length) : this[`${phase}Row`]();
    const isStraight = this.targets.every((target, at) => target === undefined || target === at >> 1);
    if (phase === "widening") this.phase = this.needsRoom() ? phase : "commit";
    else if (phase === "commit" && this.parents.length > 1) this.phase = "forking";
    else if (phase !== "rest") this.phase = isStraight ? "rest" : "closing";
    if (phase !== "rest" && phase !== this.phase) this.lastPhase = phase;
    return row.padEnd(this.width);
  }

  private followsFork(place: number): boolean {
    return this.lastPhase === "forking" && this.lastPlace < place;
  }

  private wideningRow(): string {
    const cells = this.above.map((_, place) => {
      if (place === this.place) return `|${" ".repeat(this.widened)}`;
      return place > this.place && (this.widened > 0 || this.followsFork(place)) ? "\\" : "|";
    });
    this.widened++;
    return `${cells.join(" ")} `;
  }

  private commitRow(): string {
    const cells = this.columns().map((_, place) => {
      if (place === this.place) return this.dashes > 0 ? `*${"-".repeat(this.dashes * 2 - 1)}.` : "*";
      if (place > this.place && this.growth > 1) return "\\";
      if (place > this.place && this.growth === 1) return this.followsFork(place) && this.lastGrowth > 0 ? "\\" : "|";
      const isStillMoving = this.drawn[2 * place + 1] === place && (this.targets[2 * place] ?? -1) < place;
      return this.lastPhase === "closing" && isStillMoving ? "/" : "|";
    });
    return `${cells.join(" ")} `;
  }

  private forkingRow(): string {
    const { leansLeft, growth, parents } = this;
    const firstParent = this.above.indexOf(parents[0] as string);
    const cells = this.columns().map((_, place) => {
      if (place > this.place) return growth > 0 ? "\\ " : "| ";
      if (place < this.place) {
        if (leansLeft && place === this.place - 1) return "|";
        return firstParent >= 0 && firstParent < place ? "|_" : "| ";
      }
      const slants = "\\ ".repeat(parents.length - (leansLeft ? 2 : 1));
      return `${leansLeft ? "/|" : "|"}${growth > 0 ? slants : slants.trimEnd()}${growth === 0 ? " " : ""}`;
    });
    return cells.join("");
  }

  /** Moves each line a step towards its column. Only one line in a row may cross others sideways. */
  private closingRow(): string {
    const next: (number | undefined)[] = [];
    let crossing: { at: number; target: number } | undefined;
    for (const [at, target] of this.targets.entries()) {
      if (target === undefined || (target * 2 !== at && next[at - 1] === target)) continue;
      const to = target * 2 === at ? at : next[at - 1] === undefined ? at - 1 : at - 2;
      next[to] = target;
      if (to === at || crossing) continue;
      crossing = { at: to + 1, target };
      for (let between = target * 2 + 3; between < at - 2; between += 2) next[between] = target;
    }
    [this.drawn, this.targets] = [[...next], next];
    let hasCrossed = false;
    const cells = Array.from(this.drawn, (target, at) => {
      if (target === undefined || target * 2 === at) return target === undefined ? " " : "|";
      const isSideways = target === crossing?.target && at !== crossing.at - 1;
      if (isSideways ? at !== target * 2 + 3 : hasCrossed && at < (crossing?.at ?? 0)) next[at] = undefined;
      hasCrossed ||= isSideways;
      return isSideways ? "_" : "/";
    });
    return cells.join("");
  }
}
