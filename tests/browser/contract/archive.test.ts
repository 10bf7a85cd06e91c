import { afterAll, expect, test } from "vitest";
import { openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({ keepDeleted: true }, afterAll);
const { archive } = sandbox;

async function contentsOf({ id }) {
  const files = await archive.read(id);
  return Object.fromEntries(await Promise.all(files.map(async ({ path, data }) => [path, await data?.text()])));
}

test("a discarded folder comes back whole, and what it replaces goes to the bin", async () => {
  const workspace = crypto.randomUUID();
  const files = sandbox.files(workspace);
  await Promise.all([files.write("d/a", "a"), files.write("d/é", "b".repeat(20_000)), files.makeFolder("d/empty")]);
  await archive.discard(workspace, "d");
  expect(await files.list()).toEqual([]);
  const [item] = await archive.list({ workspace });
  expect(item).toMatchObject({ path: "d", reason: "deleted", size: 20_001, fileCount: 2 });

  await files.write("d/a", "newer");
  await archive.restore(item.id);
  expect((await files.list()).map(({ path, size }) => `${path} ${size}`)).toEqual([
    "d 0",
    "d/a 1",
    "d/empty 0",
    "d/é 20000",
  ]);
  const [replaced, ...rest] = await archive.list({ workspace });
  expect([replaced.reason, await contentsOf(replaced), rest]).toEqual(["replaced", { "d/a": "newer" }, []]);
  await expect(archive.restore(item.id)).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
  await expect(archive.discard(workspace, "absent")).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
  await sandbox.deleteWorkspace(workspace);
  expect(await archive.list({ workspace })).toEqual([]);
});

test("versions are kept once, newest first, and follow their file", async () => {
  const workspace = crypto.randomUUID();
  const keep = (path, text) =>
    archive.keep({ workspace, reason: "version", files: [{ path, data: new Blob([text]) }] });
  for (const text of ["1", "1", "2", "1"]) await keep("d/a", text);
  await keep("da", "other");
  await archive.move(workspace, { from: "d", to: "e" });
  const versions = await archive.list({ workspace, path: "e/a", part: "history" });
  expect(await Promise.all(versions.map(contentsOf))).toEqual([{ "e/a": "1" }, { "e/a": "2" }, { "e/a": "1" }]);
  expect(await archive.list({ workspace, path: "da" })).toHaveLength(1);
  expect(await archive.list({ workspace, part: "bin" })).toEqual([]);
  await expect(keep("../a", "")).rejects.toMatchObject({ code: "PATH_NOT_ALLOWED" });
});

test("with keepDeleted, what code deletes is in the bin, and what it moves is not", async () => {
  const workspace = crypto.randomUUID();
  const context = await sandbox.createContext({ name: "test", language: "javascript", workspace });
  await Promise.all([context.files.write("d/gone", "1"), context.files.write("d/moved", "2")]);
  await context.exec("mv d/moved here; rm -r d");
  expect(await Promise.all((await archive.list({ workspace })).map(contentsOf))).toEqual([{ "d/gone": "1" }]);
});
