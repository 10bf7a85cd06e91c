import * as z from "zod/mini";
import { savesData } from "../async/intent.js";
import { ignore } from "../async/signals.js";
import type { Kernel } from "../kernel/kernel.js";
import { languages } from "../languages.js";
import { type Lesson, STANDARD_ARCHIVE, type Study } from "../protocol/learning.js";
import { copyBlob } from "../storage/blobs.js";
import type { LearnedImage, WheelRef } from "../storage/records.js";
import { bestFit, withParents } from "./fit.js";
import type { Means } from "./means.js";
import { editNotes, type Notes, readNotes, type WantedImage } from "./notes.js";
import { Quiet } from "./quiet.js";
import { hasRoom, keepImage, keepPack } from "./room.js";
import { packKey, type Shelf } from "./shelf.js";
import { idOf, wantedBy } from "./wanted.js";

/** A run ends the work that is under way, so bytecode is stored after each of these many files. */
const FILES_PER_STEP = 200;
const MOST_FILES = 10_000;
const STEP_MS = 120_000;
/** Moving to another worker takes about as long as importing this many modules from bytecode. */
const LEAST_MODULES = 150;
/** An image must hold this many more than one that serves the same cell already. */
const LEAST_GAIN = 40;

const studySchema: z.ZodMiniType<Study> = z.object({
  sought: z.array(z.string().check(z.maxLength(256))).check(z.maxLength(5000)),
  moduleCount: z.number(),
  memoryMb: z.number(),
});

/**
 * Makes bytecode and images while the sandbox is idle, in workers that have no network and never see guest code. A guest
 * only chooses among the files and modules of wheels that the page gave it.
 */
export class Student {
  readonly quiet: Quiet;
  #isStudying = false;
  #hasNews = false;
  /** Images that the cap had no room for. They are not made again during this visit. */
  readonly #unkept = new Set<string>();

  constructor(
    private readonly shelf: Shelf,
    private readonly means: Means,
  ) {
    this.quiet = new Quiet(means);
  }

  async note(lesson: Lesson, handed: WheelRef[]): Promise<void> {
    // Of two versions of a package, the one handed over last is installed.
    const wheels = [...new Map(handed.map((wheel) => [wheel.name, wheel])).values()];
    const lock = wheels.length > 0 && (await this.means.packages.catalog()).locks.ours([]);
    const wanted = lock ? wantedBy(lesson, wheels, await lock) : [];
    await this.#edit(({ sources, images }) => {
      for (const archive of [STANDARD_ARCHIVE, ...wheels.map(({ sha256 }) => sha256)]) {
        const noted = sources.find((it) => it.archive === archive);
        const offsets = [...new Set([...(noted?.offsets ?? []), ...(lesson.sources[archive] ?? [])])].slice(
          0,
          MOST_FILES,
        );
        if (noted) noted.offsets = offsets;
        else if (offsets.length > 0) sources.push({ archive, offsets });
      }
      for (const image of wanted) if (!images.some((it) => isSame(it, image))) images.push(image);
    });
    this.study();
  }

  /** Works through the notes in the quiet spells to come. */
  study(): void {
    this.#hasNews = true;
    if (!this.#isStudying) void this.#studyWhenQuiet();
  }

  async #studyWhenQuiet(): Promise<void> {
    this.#isStudying = true;
    while (this.#hasNews) {
      const spell = await this.quiet.next();
      this.#hasNews = false;
      // Another tab that has the lock works through the same notes.
      await this.means.locks.holding("learning", () => this.#workThroughNotes(spell), spell).catch(ignore);
      this.#hasNews ||= spell.aborted;
    }
    this.#isStudying = false;
  }

  async #workThroughNotes(spell: AbortSignal): Promise<void> {
    const { shelf } = this;
    // Bytecode serves every context, so its worker must not have run any package either.
    if ((await readNotes(shelf)).sources.length > 0) await this.#withWorker(spell, (it) => this.#compileAll(it, spell));
    for (;;) {
      const { images, declined } = await readNotes(shelf);
      const [wanted] = images;
      if (!wanted) return;
      const id = await idOf(languages.python.build, wanted);
      const isStored = (await shelf.images()).some((it) => it.packageSet === id);
      const isSettled = isStored || declined.includes(id) || this.#unkept.has(id);
      const isDeclined = !isSettled && (await this.#makeImage(id, wanted, spell)) === "declined";
      await this.#edit((notes) => {
        notes.images = notes.images.filter((it) => !isSame(it, wanted));
        if (isDeclined) notes.declined.push(id);
      });
    }
  }

  async #compileAll(kernel: Kernel, spell: AbortSignal): Promise<void> {
    const { shelf, means } = this;
    for (;;) {
      const { sources, packs } = await readNotes(shelf);
      const [next] = sources;
      if (!next) return;
      const [key, offsets] = [packKey(next.archive), next.offsets.slice(0, FILES_PER_STEP)];
      const archive = await (next.archive === STANDARD_ARCHIVE
        ? standardLibrary(kernel)
        : means.assets.find(next.archive));
      const { [next.archive]: pack } = await shelf.packs([next.archive]);
      const made = archive && (await kernel.chore({ kind: "compile", archive, offsets, pack }, STEP_MS).catch(ignore));
      spell.throwIfAborted();
      if (made?.data) await keepPack(await shelf.place.create(), key, await copyBlob(made.data), packs);
      await this.#edit((notes) => {
        for (const noted of notes.sources.filter((it) => it.archive === next.archive))
          noted.offsets = noted.offsets.filter((it) => !offsets.includes(it));
        notes.sources = notes.sources.filter((it) => it.offsets.length > 0);
        notes.packs = [...notes.packs.filter((it) => it !== key), key];
      });
    }
  }

  /** A wheel that is not stored is not fetched for this. The next context to use it will ask again. */
  async #makeImage(id: string, wanted: WantedImage, spell: AbortSignal): Promise<"declined" | undefined> {
    const { shelf, means } = this;
    const stored = await Promise.all(wanted.wheels.map(({ sha256 }) => means.assets.find(sha256)));
    if (stored.includes(undefined)) return undefined;
    const image = await this.#withWorker(spell, (kernel) => this.#importAll(kernel, id, wanted).catch(ignore));
    spell.throwIfAborted();
    if (!image) return "declined";
    if (!(await keepImage(await shelf.place.create(), image))) this.#unkept.add(id);
    return undefined;
  }

  async #importAll(kernel: Kernel, id: string, { modules, wheels }: WantedImage): Promise<LearnedImage | undefined> {
    // A context that started from the image would miss what the imports print, fetch or ask.
    let isSilent = true;
    const { onRequest } = kernel;
    kernel.channel.on("output", () => {
      isSilent = false;
    });
    kernel.onRequest = async (request) => {
      if (request.kind === "bytecode") return onRequest(request);
      isSilent &&= request.kind === "lesson";
      return null;
    };
    await kernel.install(wheels);
    const study = studySchema.parse(JSON.parse((await kernel.chore({ kind: "study", modules }, STEP_MS)).json));
    const rival = bestFit(await this.shelf.images(), { modules: modules.flatMap(withParents), wheels, local: [] });
    const least = Math.max(LEAST_MODULES, (rival?.learned.moduleCount ?? 0) + LEAST_GAIN);
    if (!isSilent || study.moduleCount < least) return undefined;
    const { data, ...snapshot } = await kernel.snapshot();
    const learned = { ...study, modules };
    // No two heaps are alike, so one that is made again must not pass for the base of an earlier one's checkpoints.
    return { ...snapshot, data: await copyBlob(data), id: crypto.randomUUID(), packageSet: id, learned };
  }

  /** Where there is no room, it rejects, and the notes wait for the next lesson or visit. */
  async #withWorker<T>(spell: AbortSignal, work: (kernel: Kernel) => Promise<T>): Promise<T> {
    if (savesData() || !(await hasRoom(this.shelf.place))) throw new Error("nothing is to be learned now");
    const done = new AbortController();
    const signal = AbortSignal.any([spell, done.signal]);
    try {
      return await work(await this.means.launcher.bootBare({ language: "python", network: [], progress() {}, signal }));
    } finally {
      done.abort(new Error("its work was done"));
    }
  }

  #edit(edit: (notes: Notes) => void): Promise<void> {
    return editNotes(this.shelf, this.means, edit);
  }
}

async function standardLibrary(kernel: Kernel): Promise<Blob | undefined> {
  return (await kernel.pythonFiles(ignore)).core["python_stdlib.zip"];
}

const isSame = (first: WantedImage, second: WantedImage) => JSON.stringify(first) === JSON.stringify(second);
