// A folder of the system's own. Unlike one in a private window's memory, its files go stale when they change, and other
// programs can reach it. No test can press the picker's buttons, so the handle comes from a drop.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium } from "playwright";
import { expect, inject, onTestFinished, test } from "vitest";
import { chromiumArgs, findChromium } from "../../../scripts/browsers.js";
import { button, ipynb, LOOPBACK_ONLY, openPanel, outputOf, run, scratchFolder, sees, shows } from "./support.js";

const scratch = scratchFolder();
const folder = join(scratch, "thesis");

function write(path, text) {
  mkdirSync(dirname(join(scratch, path)), { recursive: true });
  writeFileSync(join(scratch, path), text);
}
const read = (path) => readFileSync(join(folder, path), "utf8");

async function openFolder() {
  const allowed = { "*,*": { setting: 1 } };
  const exceptions = { file_system_read_guard: allowed, file_system_write_guard: allowed };
  write("profile/Default/Preferences", JSON.stringify({ profile: { content_settings: { exceptions } } }));
  const options = {
    executablePath: findChromium(),
    args: [...chromiumArgs, ...LOOPBACK_ONLY],
    serviceWorkers: "block",
  };
  const profile = await chromium.launchPersistentContext(join(scratch, "profile"), options);
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  // These listeners come before the page's own, which would upload a copy.
  await page.addInitScript(() => {
    const { promise, resolve } = Promise.withResolvers();
    window.showDirectoryPicker = () => promise;
    function take(event) {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.type === "drop") resolve(event.dataTransfer.items[0].getAsFileSystemHandle());
    }
    for (const type of ["dragenter", "dragover", "drop"]) addEventListener(type, take, true);
  });
  await page.goto(inject("siteUrl"));
  const panel = await openPanel(page, "Files");
  const session = await profile.newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 500, y: 300, data });
  await button(panel, "Open a folder").click();
  await shows(page, "thesis");
  return { page, panel };
}

test("code works on real files of any size, beside another program, and outlasts a removed drive", async () => {
  const cells = [
    `import os, shutil
os.rename("huge.bin", "moved.bin"); shutil.move("out.txt", "/tmp/out.txt"); os.remove("data/old.csv")
with open("log.txt", "a") as log: log.write("+")
with open("edit.txt", "r+") as file: file.truncate(2)`,
    `with open("moved.bin", "rb") as huge: size = huge.seek(-1, 2) + len(huge.read())
print(size, *(open(path).read() for path in ["/tmp/out.txt", "log.txt", "edit.txt"]))`,
    `import asyncio
async def keep_log():
    for length in range(5, 125):
        with open("log.txt", "a") as log: log.write("+")
        assert len(open("log.txt").read()) == length
        await asyncio.sleep(0.02)
    open("done.txt", "w").close()
task = asyncio.create_task(keep_log())`,
    `open("late.txt", "w").write("kept")`,
  ];
  const files = {
    "n.ipynb": ipynb(cells, "python"),
    "out.txt": "out",
    "log.txt": "log",
    "edit.txt": "edit",
    "data/old.csv": "old",
    "huge.bin": "",
  };
  for (const [path, text] of Object.entries(files)) write(`thesis/${path}`, text);
  truncateSync(join(folder, "huge.bin"), 5 * 2 ** 30);
  const { page, panel } = await openFolder();
  await panel.getByTitle("n.ipynb", { exact: true }).click();
  await shows(page, "n");
  await run(page, 0);
  expect(await outputOf(page, 0).allInnerTexts()).not.toContainEqual(expect.stringContaining("Error"));
  await run(page, 1);
  expect((await outputOf(page, 1).innerText()).trim()).toBe("5368709120 out log+ ed");
  const bin = readdirSync(join(folder, ".sandtab-bin"), { recursive: true });
  expect(read(`.sandtab-bin/${bin.find((path) => path.endsWith("old.csv"))}`)).toBe("old");

  write("thesis/edit.txt", "theirs");
  write("thesis/zz.txt", "");
  await panel.getByTitle("zz.txt", { exact: true }).waitFor();
  await run(page, 1);
  await sees(outputOf(page, 1), "theirs");
  await run(page, 2);
  await expect.poll(() => existsSync(join(folder, "done.txt"))).toBe(true);

  renameSync(folder, `${folder} unplugged`);
  await sees(page, "“thesis” cannot be found");
  await run(page, 3);
  await sees(outputOf(page, 3), "is in the bin");
  expect(existsSync(folder)).toBe(false);
  renameSync(`${folder} unplugged`, folder);
  await expect.poll(() => read("n.ipynb")).toContain("StorageError");
  await button(panel, "Bin").click();
  await button(page, "Restore late.txt").click();
  await sees(page, "Restored late.txt");
  expect([read("late.txt"), read("log.txt").length]).toEqual(["kept", 124]);
});
