import * as shipped from "virtual:python-image";
import { expect, onTestFinished, test, vi } from "vitest";
import { evaluate, openSandbox } from "../support/sandbox.js";
import { withDatabase } from "../support/stored.js";

const storedImages = ({ testName }) => withDatabase(testName, (db) => db.getAllKeys("images"));

/** Gives the requests for the image. With `answer`, the server never sees them. */
function watchImage(answer) {
  const { fetch } = globalThis;
  const requests = [];
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    if (url !== shipped.url) return fetch(url, init);
    requests.push(url);
    return answer?.() ?? fetch(url, init);
  });
  onTestFinished(() => spy.mockRestore());
  return requests;
}

test("a first visit starts from the shipped image, which is downloaded once, and each copy has its own chance", async () => {
  const requests = watchImage();
  const sandbox = await openSandbox();
  const reports = [];
  sandbox.on("progress", (report) => reports.push(report));
  const pair = await Promise.all(["a", "b"].map((name) => sandbox.createContext({ name })));
  const draws = "import os, random, tempfile\nf'{random.random()} {os.urandom(8).hex()} {tempfile.mktemp()}'";
  const [first, second] = await Promise.all(pair.map(async (it) => (await evaluate(it, draws)).split(" ")));
  expect(first.filter((draw) => second.includes(draw))).toEqual([]);
  expect(reports.at(-1).loaded).toBe(reports.at(-1).total);
  await expect.poll(() => storedImages(sandbox)).toEqual([shipped.sha256]);
  await sandbox.close();

  await evaluate(await (await openSandbox({ name: sandbox.testName })).createContext({ name: "c" }), "1");
  expect(requests).toHaveLength(1);
});

test("an image that is missing or damaged costs a boot, and no more", async () => {
  const answers = [new Response("damaged"), new Response(null, { status: 404 })];
  const requests = watchImage(() => answers.shift());
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const sandbox = await openSandbox();
  for (const name of ["a", "b"]) expect(await evaluate(await sandbox.createContext({ name }), "6 * 7")).toBe("42");
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/slow way.*404/)]]);
  expect(requests).toHaveLength(2);
});
