import { expect, test } from "vitest";
import { OfferedUrls } from "../../src/remote/downloads.js";

test("the page fetches for the embed only what lies within what it named", async () => {
  const urls = new OfferedUrls();
  urls.offer({ packagesUrl: "/tests/fixtures/cases" });
  const exchange = { signal: new AbortController().signal, note() {} };
  const ask = (path) => urls.download({ url: location.origin + path }, exchange);

  expect((await ask("/tests/fixtures/cases/python.json")).size).toBeGreaterThan(0);
  for (const rest of [
    "-other/a",
    "/../../../package.json",
    "/%2e%2e/a",
    "/..%2f..%2fa",
    "/..%5Ca",
    "/..;/a",
    "/a?raw",
  ]) {
    await expect(ask(`/tests/fixtures/cases${rest}`), rest).rejects.toThrow("outside packagesUrl");
  }
});
