import * as z from "zod/mini";
import { abortable } from "../async/signals.js";
import type { Kernel } from "../kernel/kernel.js";
import { type Launch, type Launcher, UnusableImage } from "../kernel/launcher.js";
import type { Survey } from "../protocol/learning.js";
import type { PackageAnswer } from "../protocol/packages.js";
import type { LearnedImage, Outline, WheelRef } from "../storage/records.js";
import { bestFit } from "./fit.js";
import type { Shelf } from "./shelf.js";

/** For a survey or a replay. Past this, the image would save nothing. */
const CHORE_MS = 3000;

const names = z.array(z.string());
const surveySchema: z.ZodMiniType<Survey | null> = z.nullable(
  z.object({
    modules: names,
    missing: names,
    local: names,
    installed: z.record(z.string(), z.string()),
    cells: z.array(z.object({ code: z.string(), executionCount: z.int(), folder: z.optional(z.string()) })),
    digest: z.string(),
    exitCode: z.int(),
  }),
);

export interface Cell {
  code: string;
  folder?: string;
  script?: string;
}

/** A context's move to a worker that starts from a learned image. The old worker is untouched if a step rejects. */
export interface HeadStart {
  boot(launch: Launch): Promise<Kernel>;
  /** Gives the new worker, once it is the context's own, all that the old one had or was about to fetch. */
  catchUp(kernel: Kernel): Promise<void>;
}

export async function findHeadStart(
  old: Kernel,
  { code, folder }: Cell,
  { images, shelf, launcher }: { images: Outline<LearnedImage>[]; shelf: Shelf; launcher: Launcher },
  signal: AbortSignal,
): Promise<HeadStart | undefined> {
  const sought = [...new Set(images.flatMap(({ learned }) => learned.sought))];
  const { json } = await old.chore({ kind: "survey", code, folder, sought }, CHORE_MS, signal);
  const survey = surveySchema.parse(JSON.parse(json));
  if (!survey || !images.some(({ learned }) => learned.modules.every((it) => survey.modules.includes(it)))) return;

  const { installed, missing, cells, digest, exitCode } = survey;
  const present = old.wheels.filter(({ name, version }) => installed[name] === version);
  // This is the very request that the cell would make.
  const plan = (await abortable(
    old.fetchPackages({ kind: "modules", names: missing, installed }),
    signal,
  )) as PackageAnswer;
  if ("need" in plan) return;
  const fetched = old.wheels.filter(({ sha256 }) => plan.wheels.some((it) => it.sha256 === sha256));
  const limitMb = old.owner?.record.memoryLimitMb ?? 0;
  const small = images.filter(({ learned }) => learned.memoryMb < limitMb);
  const wheels = [...present, ...fetched];
  const outline = bestFit(small, { ...survey, wheels });
  const stored = outline && (await shelf.image(outline.id));
  if (!stored) return;
  // The image's own URLs are those of the visit that taught it.
  const ours = (held: WheelRef) => wheels.find(({ sha256 }) => sha256 === held.sha256) ?? held;
  const image = { ...stored, wheels: stored.wheels.map(ours) };

  return {
    boot: (launch) =>
      launcher.bootFrom(launch, image).catch(async (error) => {
        if (error instanceof UnusableImage) await shelf.withdraw(stored);
        throw error;
      }),
    async catchUp(kernel) {
      const lacking = wheels.filter(({ name }) => !kernel.wheels.some((it) => it.name === name));
      if (lacking.length > 0) await kernel.install(lacking);
      if (cells.length > 0) {
        const replayed = await kernel.chore({ kind: "replay", cells, exitCode }, CHORE_MS);
        if (JSON.parse(replayed.json) !== digest) throw new Error("its earlier cells did not give the same again");
      }
      if (plan.pins.length > 0) await kernel.fetchPackages({ kind: "pin", pins: plan.pins, removed: [] });
    },
  };
}
