import { savesData } from "../async/intent.js";
import { loadOnce } from "../async/load-once.js";
import { ignore, onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import type { Kernel } from "../kernel/kernel.js";
import { type LearningRequest, type Lesson, STANDARD_ARCHIVE } from "../protocol/learning.js";
import type { ContextRecord, WheelRef } from "../storage/records.js";
import type { Cell, HeadStart } from "./head-start.js";
import type { Means } from "./means.js";
import type { Notes } from "./notes.js";
import { Shelf } from "./shelf.js";

/** A page that has just opened has better things to do than look for what the last visit left to learn. */
const RESUME_MS = 3000;
const MOST_EARLIER_RUNS = 40;
/** Less than this compiles in a few hundredths of a second, which is not worth starting a worker for. */
const LEAST_SOURCE_BYTES = 50_000;

/**
 * A sandbox's way to the bytecode and the images that its site has learned. Only what every start needs is here, and
 * the rest loads once an import has been slow.
 */
export class Learner {
  readonly #shelf: Shelf;
  readonly #student = loadOnce(async () => new (await import("./student.js")).Student(this.#shelf, this.means));

  constructor(private readonly means: Means) {
    this.#shelf = new Shelf(means.place);
    means.packages.teach = (request, wheels) => this.#answer(request, wheels);
    const resume = new Timer(() => void this.#resume().catch(ignore));
    if (means.place.lasts) resume.start(RESUME_MS);
    onAbort(means.closing, () => resume.cancel());
  }

  /** `wheels` are all that the worker has been handed. It hears nothing of any other, and can teach nothing of them. */
  async #answer(request: LearningRequest, wheels: WheelRef[]): Promise<Record<string, Blob> | null> {
    // A guest's own wheel is guest code, which no shared worker may see.
    const shared = wheels.filter(({ origin }) => origin !== "guest");
    if (request.kind === "bytecode")
      return this.#shelf.packs([STANDARD_ARCHIVE, ...shared.map(({ sha256 }) => sha256)]);
    if (!savesData()) this.#note(request, shared).catch(ignore);
    return null;
  }

  async #note(lesson: Lesson, wheels: WheelRef[]): Promise<void> {
    const wantsImage = lesson.slow.length + lesson.opening.length > 0;
    if (!wantsImage && lesson.sourceBytes < LEAST_SOURCE_BYTES) return;
    // The standard library alone is no reason to make a database.
    const isOfPackages = wheels.some(({ sha256 }) => lesson.sources[sha256]);
    if (isOfPackages || (await this.means.place.find())) await (await this.#student()).note(lesson, wheels);
  }

  /** A quick test that spares most cells the question of a head start. A script imports from a folder of its own. */
  mayHelp({ language, ledger }: ContextRecord, { code, script }: Cell): boolean {
    return language === "python" && !script && ledger.runs <= MOST_EARLIER_RUNS && code.includes("import");
  }

  /** The way to a worker that has already imported what this cell begins with, if the context can move to one. */
  async headStartFor(kernel: Kernel, cell: Cell, signal: AbortSignal): Promise<HeadStart | undefined> {
    const isNamed = (module: string) => cell.code.includes(module.replace(/\..*/, ""));
    const images = (await this.#shelf.images()).filter(({ learned }) => learned.modules.every(isNamed));
    if (images.length === 0) return undefined;
    this.#student.begun()?.then((student) => student.quiet.end(), ignore);
    const offer = { images, shelf: this.#shelf, launcher: this.means.launcher };
    return import("./head-start.js").then((it) => it.findHeadStart(kernel, cell, offer, signal)).catch(ignore);
  }

  async #resume(): Promise<void> {
    const { sources = [], images = [] } = (await this.#shelf.notes<Notes>()) ?? {};
    if (sources.length + images.length > 0 && !savesData()) (await this.#student()).study();
  }
}
