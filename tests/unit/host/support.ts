import { newRecord } from "../../../src/context/record.js";
import { RecordKeeper } from "../../../src/context/record-keeper.js";
import { ContextRecords } from "../../../src/storage/context-records.js";
import { openMemoryDb } from "../../../src/storage/memory-db.js";
import { Store } from "../../../src/storage/store.js";
import { Bus } from "../../../src/tabs/bus.js";

/** A promise with its two functions, as `Promise.withResolvers` gives from Node 22 on. */
export function deferred() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers };
}

/** The keeper of a new record, over a database in memory whose writes fail while `disk.fails` is set. */
export async function storedContext() {
  const disk = { fails: false };
  const memory = openMemoryDb();
  const transact = async (tables, mode, work) => {
    if (disk.fails && mode === "readwrite") throw new Error("the disk failed");
    return memory.transact(tables, mode, work);
  };
  const store = new Store({ ...memory, transact });
  const records = new ContextRecords(store, undefined);
  const record = newRecord({ name: "unit", language: "javascript", network: [] }, "tab");
  await records.put(record);
  return { disk, store, records, keeper: new RecordKeeper(record, records, new Bus("unit", false)) };
}
