import fc from "fast-check";
import { expect, test } from "vitest";
import { DatabaseLocks } from "../../src/context/database-locks.js";
import { Mirror } from "../../src/context/mirror.js";
import { parentOf } from "../../src/protocol/paths.js";
import { openMemoryDb } from "../../src/storage/memory-db.js";
import { Store } from "../../src/storage/store.js";
import { Workspaces } from "../../src/storage/workspaces.js";
import { Bus } from "../../src/tabs/bus.js";
import { Locks } from "../../src/tabs/locks.js";
import { memoryLocks } from "../../src/tabs/memory-locks.js";
import { FileMirror } from "../../workers/javascript/files.js";
import { ledger, stories } from "../support/interleavings.js";

/** A page and two workers, whose reports and news are each held up for any time, as they are on their ports. */
async function play(steps) {
  const bus = new Bus("test", false);
  const workspaces = new Workspaces(new Store(openMemoryDb()), false, (change) => bus.publish("files", change));
  const locks = new Locks("test", memoryLocks());
  const lines = ledger();
  let clock = 0;
  const workers = ["A", "B"].map((contextId) => ({
    name: contextId,
    copy: new FileMirror(),
    mirror: new Mirror(workspaces, bus, "w", { contextId, fence: async () => {} }, new DatabaseLocks(locks)),
    reports: [],
    news: [],
  }));

  const read = (entries) =>
    Promise.all(entries.map(async ([path, data]) => [path, data ? await new Response(data).text() : null]));
  const stored = async () =>
    Object.fromEntries(await read((await workspaces.list("w")).map((it) => [it.path, it.data])));
  const copied = async ({ copy }) =>
    Object.fromEntries(await read(copy.below("").map(({ path }) => [path, copy.blobAt(path)])));

  const byPage = {
    async write(path) {
      const seen = await stored();
      await workspaces.write("w", path, lines.peek());
      lines.drop(seen, path);
      lines.next();
    },
    async remove(path) {
      lines.drop(await stored(), path);
      await workspaces.remove("w", path);
    },
    move: (path, to) => workspaces.move("w", path, to),
  };
  const byWorker = {
    async write(worker, path) {
      const seen = await copied(worker);
      worker.copy.putFile(path, new Blob([lines.peek()]));
      lines.drop(seen, path);
      lines.next();
    },
    append({ copy }, path) {
      const file = copy.typeAt(path) === "file" ? copy.entries.get(path) : copy.putFile(path);
      copy.write(file, new TextEncoder().encode(lines.next()));
    },
    touch: ({ copy }, path) => copy.entries.has(path) && copy.setTime(copy.entries.get(path), ++clock),
    async remove(worker, path) {
      lines.drop(await copied(worker), path);
      worker.copy.remove(path);
    },
    async move(worker, path, to) {
      const { copy } = worker;
      const isNested = `${to}/`.startsWith(`${path}/`) || path.startsWith(`${to}/`);
      if (!copy.entries.has(path) || isNested) return;
      copy.makeFolder(parentOf(to));
      lines.drop(await copied(worker), to);
      copy.move(path, to);
    },
    report: ({ copy, reports }) => reports.push(copy.take()),
    store: ({ mirror, reports }) => mirror.store(reports.shift() ?? []),
    fetch: async ({ mirror, news }) => news.push(await mirror.incoming()),
    hear: ({ copy, news }) => copy.apply(news.shift() ?? []),
    async sync(worker) {
      byWorker.report(worker);
      while (worker.reports.length > 0) await byWorker.store(worker);
      await byWorker.fetch(worker);
      while (worker.news.length > 0) byWorker.hear(worker);
    },
  };

  for (const [who, action, ...paths] of steps) {
    const worker = workers.find(({ name }) => name === who);
    try {
      await (worker ? byWorker[action](worker, ...paths) : byPage[action](...paths));
    } catch (error) {
      if (!["PATH_NOT_ALLOWED", "FILE_NOT_FOUND"].includes(error.code)) throw error;
    }
  }
  for (let round = 0; round < 3; round++) for (const worker of workers) await byWorker.sync(worker);

  const tree = await stored();
  expect(lines.faults(tree)).toEqual([]);
  for (const worker of workers) expect(await copied(worker)).toEqual(tree);
}

test("in any order of events, a line goes only if someone who saw it removed it, and all copies end alike", async () => {
  const work = ["write", "append", "touch", "remove", "move", "report", "store", "fetch", "hear", "sync"];
  await fc.assert(fc.asyncProperty(stories({ page: ["write", "remove", "move"], A: work, B: work }, 80), play), {
    numRuns: 600,
    seed: 1,
  });
}, 60_000);
