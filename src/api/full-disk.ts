import { delay } from "../async/timer.js";
import { languages } from "../languages.js";
import type { FullDisk } from "../storage/store.js";
import type { Bus } from "../tabs/bus.js";

/** How long the other tabs get to answer. One that is frozen never does. */
const ANSWER_MS = 150;

export function fullDiskOver(bus: Bus): FullDisk {
  const heldHere = new Set<string>();
  bus.on("whoHoldsRows", () => bus.send("rowsHeld", [...heldHere]));
  return {
    build: languages.python.build,
    heldHere,
    async held() {
      const answers: string[][] = [];
      const unsubscribe = bus.on("rowsHeld", (ids) => answers.push(ids));
      bus.send("whoHoldsRows", undefined);
      await delay(ANSWER_MS);
      unsubscribe();
      return new Set([...heldHere, ...answers.flat()]);
    },
    announce(eviction) {
      if (eviction.downloads)
        console.warn("The disk is full, so Sandtab deleted stored downloads. They need a connection again.");
      bus.publish("eviction", eviction);
    },
  };
}
