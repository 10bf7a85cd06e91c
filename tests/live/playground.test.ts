import { expect, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import {
  button,
  choose,
  downloaded,
  launchVisitor,
  openNotebook,
  outputOf,
  runAll,
  saved,
  sees,
} from "../e2e/playground/support.js";
import { bars, inside, VEGA_LITE } from "./support.js";

const { visit, newProfile } = await launchVisitor();

/** A second of silence, as a WAV file in base64. */
function silence() {
  const wav = Buffer.alloc(8044, 128);
  wav.write("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data", "latin1");
  for (const [offset, value] of [
    [4, 8036],
    [24, 8000],
    [28, 8000],
    [40, 8000],
  ])
    wav.writeUInt32LE(value, offset);
  return wav.toString("base64");
}

/** The parts of matplotlib's `to_jshtml` that the player reads. */
function animation(count) {
  const picture = (index) => btoa(`<svg xmlns="http://www.w3.org/2000/svg" width="${10 + index}" height="9"/>`);
  const frames = Array.from(
    { length: count },
    (_, at) => `  frames[${at}] = "data:image/svg+xml;base64,${picture(at)}\\\n"`,
  );
  return `<input value="once" id="a"\n checked><script>\n${frames.join("\n")}\nnew Animation(frames, img_id, slider_id, 20,</script>`;
}

test("live outputs work in the playground, in its downloads, and offline once they have been used", async () => {
  const server = await serveStatic({ "/notes/": "dist/site" });
  onTestFinished(() => server.close());
  const requested = [];
  server.server.prependListener("request", ({ url }) => requested.push(url));
  const profile = await newProfile({ serviceWorkers: "allow", viewport: { width: 1200, height: 2400 } });
  onTestFinished(() => profile.close());
  const url = `${server.origin}/notes/`;
  const page = await visit({ url, profile });
  await sees(page, "Ready offline");
  expect(requested.filter((path) => path.includes("/live/"))).toEqual([]);

  const bundles = [
    { [VEGA_LITE]: bars },
    { "text/html": "<script>document.body.append(6 * 7)</script>" },
    {
      "text/html": `<audio><source src="data:audio/wav;base64,${silence()}"></audio><video src="data:video/mp4;base64,${btoa("#EXTM3U a playlist")}">`,
    },
    { "text/html": animation(3) },
  ];
  await openNotebook(
    page,
    "Live",
    bundles.map((bundle) => `display(${JSON.stringify(bundle)})`),
  );
  await runAll(page);
  await inside(outputOf(page, 0)).locator(".mark-rect path").first().waitFor();
  // The service worker supplies the header, so nobody is asked.
  await sees(inside(outputOf(page, 1)), "42");
  await expect
    .poll(() =>
      outputOf(page, 2)
        .locator("audio")
        .evaluate((it) => it.duration),
    )
    .toBe(1);
  await sees(outputOf(page, 2), "This video is not WAV");
  await button(outputOf(page, 3), "Play").click();
  await sees(outputOf(page, 3), "3 / 3");
  await button(outputOf(page, 3), "Play").waitFor();
  await expect
    .poll(() =>
      outputOf(page, 3)
        .locator("img")
        .evaluate((it) => it.naturalWidth),
    )
    .toBe(12);

  const download = async (item) =>
    String((await downloaded(page, () => choose(page, "More for this notebook", item))).bytes);
  expect(JSON.parse(await download(/ipynb/)).cells[0].outputs[0].data[VEGA_LITE]).toEqual(bars);
  expect(await download(/HTML/)).toMatch(/<img alt="Chart" src="data:image\/svg.*<audio /s);

  await saved(page);
  await (await profile.newCDPSession(page)).send("Network.clearBrowserCache");
  await server.close();
  await page.reload();
  await inside(outputOf(page, 0)).locator(".mark-rect path").first().waitFor();
  await button(outputOf(page, 1), "Run the script").click();
  await sees(inside(outputOf(page, 1)), "42");
});
