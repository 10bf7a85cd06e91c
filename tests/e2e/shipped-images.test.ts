import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, inject, test } from "vitest";
import { newProfile, serveHost } from "../support/host-page.js";
import { launchChromium } from "../support/pages.js";

const folder = mkdtempSync(join(tmpdir(), "sandtab-images-"));
afterAll(() => rmSync(folder, { recursive: true }));
const lockPath = join(folder, "pyodide-lock.json");
const readLock = () => JSON.parse(readFileSync(lockPath, "utf8"));
const browser = await launchChromium();
const host = await serveHost({ "/packages/": folder });

async function vendor(...args) {
  const command = ["dist/lib/cli.js", "vendor", folder, "--from", inject("packagesUrl"), "--index", "off", ...args];
  return (await promisify(execFile)(process.execPath, command)).stdout;
}

/** A first visit. Gives the result of the code, and the names of the images that the page asked for. */
async function visit(code, preload, profileOptions) {
  const page = await (await newProfile(browser, profileOptions)).visit(host.pageUrl());
  const images = [];
  page.on("request", (request) => images.push(...(request.url().match(/[^/]+\.image$/) ?? [])));
  const { result, stderr } = await page.evaluate(
    async ([code, preload]) => {
      const sandbox = await sandtab.createSandbox({ packagesUrl: "/packages/", preload, learn: false });
      return (await sandbox.createContext({ name: "py" })).run(code);
    },
    [code, preload],
  );
  expect(stderr).toBe("");
  return { result, images };
}

test("a copy of the shipped image has the visitor's time, zone and language, and not the builder's", async () => {
  const code = `import logging, os, time
(time.timezone, time.altzone, time.daylight, time.strftime("%Z", time.localtime(0)) == time.tzname[0], os.environ["LANG"],
 time.process_time() < 600, logging.makeLogRecord({}).relativeCreated < 600_000)`;
  expect(await visit(code, undefined, { timezoneId: "America/New_York", locale: "de-DE" })).toEqual({
    result: "(18000, 14400, 1, True, 'de_DE.UTF-8', True, True)",
    images: [expect.stringMatching(/^python-/)],
  });
});

test("vendor --preload ships an image with the packages imported, and keeps it in step", async () => {
  const code = "import sys\nsys.modules['tiny'].ANSWER";
  const preload = { packages: ["Tiny"] };
  expect(await vendor("--preload", "tiny")).toContain("Made an image with tiny imported");
  const [image] = readLock().images;
  expect(await visit(code, preload)).toEqual({ result: "42", images: [image.file_name] });
  expect(await vendor("other-name")).not.toContain("Made an image");

  writeFileSync(join(folder, image.file_name), "damaged");
  expect((await visit(code, preload)).result).toBe("42");

  // Making it again gives the very same bytes.
  expect(await vendor("tiny")).toContain("Made an image");
  expect(readLock().images).toEqual([image]);

  writeFileSync(lockPath, JSON.stringify({ ...readLock(), images: [{ ...image, build: "older" }] }));
  const outdated = await visit(code, preload);
  expect(outdated.result).toBe("42");
  expect(outdated.images).not.toContain(image.file_name);
});

test("--preload refuses what is not a name", async () => {
  await expect(vendor("--preload", "tiny>=1")).rejects.toThrow('"tiny>=1" is not one');
});
