import { expect, onTestFinished, test } from "vitest";
import { serveStatic } from "../../../scripts/static-server.js";
import { buildNextRelease } from "../../support/next-release.js";
import { button, launchVisitor, openNotebook, outputOf, run, saveNow, sees } from "./support.js";

const next = buildNextRelease("site");
const { visit, newProfile } = await launchVisitor();

test("a notebook's variables outlive a new version, with no server and none of the old version's files", async () => {
  let release = "/first/";
  const server = await serveStatic({ "/first/": "dist/site", "/next/": next }, (request) => {
    request.url = request.url.replace("/notes/", release);
    return false;
  });
  onTestFinished(() => server.close());
  const profile = await newProfile({ serviceWorkers: "allow" });
  onTestFinished(() => profile.close());
  const page = await visit({ url: `${server.origin}/notes/`, profile });
  await sees(page, "Ready offline");
  const cells = [
    "class Tally:\n    n = 41\ntally, numbers = Tally(), (n for n in [1])",
    "import _sandtab\ntally.n + 1, hasattr(_sandtab, 'RELEASE')",
  ];
  await openNotebook(page, "Work", cells, "python");
  await run(page, 0);
  await saveNow(page);

  release = "/next/";
  await page.reload();
  await page.evaluate(async () => void (await (await navigator.serviceWorker.getRegistration()).update()));
  await Promise.all([page.waitForEvent("load"), button(page, "New version: reload").click()]);
  const url = page.url();
  await (await profile.newCDPSession(page)).send("Network.clearBrowserCache");
  await page.close();
  await server.close();

  const later = await visit({ url, profile });
  await run(later, 1);
  await sees(outputOf(later, 1), "(42, True)");
  await sees(later, "Some variables did not come back.");
  expect(await later.getByText("Lost: numbers.").textContent()).toContain("carried over");
});
