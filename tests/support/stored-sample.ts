// The sandbox that the fixtures in tests/fixtures/stored hold, and their form: JSON, with tags for what JSON lacks.

import { openDB } from "idb";
import { withDatabase } from "./stored.js";

async function fill(sandbox) {
  const files = sandbox.files("projet é");
  await files.write("données/表.csv", "a,b\r\n1,2\r\n");
  await files.write("raw.bin", new Uint8Array([0, 255, 128]));
  await files.write(
    "form.py",
    "from sandtab import UI, Field\ndef main():\n    yield '<b>'\n    yield UI('A', [Field('a')])\n    return (yield UI('B', [Field('b')]))",
  );

  const python = await sandbox.createContext({ name: "分析", key: "py", workspace: "projet é", timeoutMs: Infinity });
  await python.run("import os\nos.mkdir('empty')\ntotal = 3");
  await python.run("1 / 0", { undoable: true });
  const options = { name: "script", description: "d", language: "javascript", key: "js", memoryLimitMb: 64 };
  await (await sandbox.createContext(options)).run("const n = 1");

  const request = { filePath: "form.py", workspace: "projet é" };
  await sandbox.sessions.start({ ...request, sessionId: "waiting", inputs: [{ a: "x" }] });
  await sandbox.sessions.start({ ...request, sessionId: "done", inputs: [{ a: "x" }, { b: "y" }] });
}

async function encode(value) {
  if (value instanceof Blob) return { $blob: [...new Uint8Array(await value.arrayBuffer())].join(" ") };
  if (value instanceof ArrayBuffer) return { $bytes: [...new Uint8Array(value)].join(" ") };
  if (value instanceof Map) return { $map: [...value] };
  if (value === Infinity) return { $number: "Infinity" };
  if (Array.isArray(value)) return Promise.all(value.map(encode));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([key, it]) => [key, await encode(it)])));
}

function revive(_key, value) {
  if (value?.$blob !== undefined) return new Blob([new Uint8Array(value.$blob.match(/\d+/g) ?? [])]);
  if (value?.$bytes !== undefined) return new Uint8Array(value.$bytes.match(/\d+/g) ?? []).buffer;
  if (value?.$map) return new Map(value.$map);
  return value?.$number ? Number(value.$number) : value;
}

/** Heaps and downloads are left out: no later build could use the first, and the second are not ours. */
export async function dumpSample({ createSandbox }) {
  const sandbox = await createSandbox({ name: "sample", packagesUrl: "/no-packages/" });
  await fill(sandbox);
  await sandbox.close();
  return withDatabase("sample", async (db) => {
    const tables = {};
    for (const table of db.objectStoreNames) {
      const [keys, values] = /^(asset|pieces)/.test(table)
        ? [[], []]
        : [await db.getAllKeys(table), await db.getAll(table)];
      const data = table.endsWith("Outlines") ? { size: 0 } : new Blob();
      const empty = (image) => ({ ...image, build: "earlier", carry: undefined, data });
      const emptied = values.map((it) =>
        it.build ? empty(it) : it.checkpoint ? { ...it, checkpoint: empty(it.checkpoint) } : it,
      );
      tables[table] = Object.fromEntries(keys.map((key, index) => [key, emptied[index]]));
    }
    return JSON.stringify(await encode({ version: db.version, tables }), null, 1);
  });
}

/** Stores a dump as the sandbox of that name, at the dump's own version. */
export async function restoreDump(name, text) {
  const { version, tables } = JSON.parse(text, revive);
  const db = await openDB(`sandtab:${name}`, version, {
    upgrade(created) {
      for (const table of Object.keys(tables)) created.createObjectStore(table);
    },
  });
  for (const [table, rows] of Object.entries(tables)) {
    for (const [key, value] of Object.entries(rows)) await db.put(table, value, key);
  }
  db.close();
}
