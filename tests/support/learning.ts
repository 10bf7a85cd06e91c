import { expect, vi } from "vitest";
import { withDatabase } from "./stored.js";

/** What the sandbox of that name has learned so far, and whether it has more to do. */
export function learnedBy(name) {
  return withDatabase(name, async (db) => {
    const images = (await db.getAll("imageOutlines")).filter(({ learned }) => learned);
    const packs = (await db.getAllKeys("assets")).filter((key) => key.startsWith("bytecode:"));
    const notes = JSON.parse((await (await db.get("assets", "learning"))?.text()) ?? "null");
    return { images, packs, notes, isDone: notes?.sources.length === 0 && notes.images.length === 0 };
  });
}

/** Runs the cell in a context of its own, and waits until the sandbox has learned what it can from that. */
export async function teach(sandbox, code, timeout = 40_000) {
  const before = JSON.stringify((await learnedBy(sandbox.testName)).notes);
  const context = await sandbox.createContext({ name: "teacher", workspace: "teacher" });
  const result = await context.run(code);
  expect(result.success, result.stderr).toBe(true);
  await context.stop();
  const isDone = async () => {
    const { isDone, notes } = await learnedBy(sandbox.testName);
    return isDone && JSON.stringify(notes) !== before;
  };
  await vi.waitUntil(isDone, { timeout, interval: 200 });
  return result;
}

/** The modules of the learned image that the context's worker started from, if it did from one. */
export async function imageUnder(sandbox, context) {
  await context.checkpoint();
  return withDatabase(sandbox.testName, async (db) => {
    const { baseId } = await db.get("checkpointOutlines", context.id);
    return (await db.get("imageOutlines", baseId)).learned?.modules;
  });
}

/** Python that gives the files which importing these modules has to compile. */
export const compiledFor = (modules) => `
import sys
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(str(args[1])))
import ${modules}
print(len([name for name in compiled if name.startswith("/lib") and "_sandtab" not in name]))`;

/** A cell that tells whether its import came from an image, whose objects the collector no longer tracks. */
export const FROM_IMAGE = "import bulky, gc\nnot any(it is bulky.generator for it in gc.get_objects())";
