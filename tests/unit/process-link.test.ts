import { expect, onTestFinished, test, vi } from "vitest";
import { Link } from "../../workers/system/link.js";

test("a child hears of the files that changed while it was starting, in order", async () => {
  let deliver = (_event) => {};
  vi.stubGlobal("postMessage", () => {});
  vi.stubGlobal("addEventListener", (_type, listener) => (deliver = listener));
  onTestFinished(() => vi.unstubAllGlobals());
  const reply = (path) => deliver({ data: [{ id: 1, news: { files: [{ path }], memory: [] } }] });

  const link = new Link();
  link.listen();
  reply("first");
  reply("second");
  const heard = [];
  link.followNews(({ files }) => heard.push(files[0].path));
  reply("third");
  expect(heard).toEqual(["first", "second", "third"]);
});
