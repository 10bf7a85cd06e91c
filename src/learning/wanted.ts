// Which images a lesson calls for.

import { packageSetOf } from "../packages/load-wheels.js";
import type { Lock } from "../packages/lock.js";
import { sha256 } from "../protocol/digest.js";
import type { Lesson } from "../protocol/learning.js";
import { normalizeName } from "../protocol/package-name.js";
import type { WheelRef } from "../storage/records.js";
import type { WantedImage } from "./notes.js";

/**
 * Each slow module gets an image with only the wheels that it needs, which serves many different cells. A context's
 * opening gets one as it was, which serves the same page or notebook when it is run again.
 */
export function wantedBy({ slow, opening }: Lesson, wheels: WheelRef[], lock: Lock): WantedImage[] {
  const providersOf = (module: string) => wheels.filter(({ imports }) => imports.includes(module.replace(/\..*/, "")));
  const wanted = slow.map((module) => ({
    modules: [module],
    wheels: withDependencies(providersOf(module), wheels, lock),
  }));
  return [...wanted, { modules: opening, wheels }].filter(
    ({ modules }) => modules.length > 0 && modules.every((it) => providersOf(it).length > 0),
  );
}

/** It is the same for images that would serve alike, and stands in their `packageSet`. */
export function idOf(build: string, { modules, wheels }: WantedImage): Promise<string> {
  return sha256(new Blob([JSON.stringify([build, modules.toSorted(), packageSetOf(wheels)])]));
}

function withDependencies(roots: WheelRef[], wheels: WheelRef[], lock: Lock): WheelRef[] {
  const found = new Set(roots);
  for (const { name, origin, requires = [] } of found) {
    const required = requires.filter((line) => !/\bextra\b/.test(line)).map((line) => line.replace(/[^\w.-].*/s, ""));
    const names = (origin ? required : (lock.packages.get(name)?.depends ?? [])).map(normalizeName);
    for (const wheel of wheels) if (names.includes(wheel.name)) found.add(wheel);
  }
  return [...found];
}
