import { cellsToHtml, htmlDocument, markdownToHtml, outputsToHtml } from "sandtab/render";
import { expect, test } from "vitest";
import { display, html, mountFrame, redPng, stream, styleOf, styler, svg } from "../../support/render.js";

test("saved HTML looks the same in a document of its own, with nothing folded away", async () => {
  const long = "line\n".repeat(30_000);
  const outputs = [
    stream(long),
    html(styler),
    display({ "image/png": redPng() }),
    display({ "application/json": [7] }),
  ];
  expect(outputsToHtml(outputs)).toBe(outputsToHtml(outputs));
  const body = markdownToHtml("# Report $x^2$") + outputsToHtml(outputs);
  const { contentDocument: saved } = await mountFrame(htmlDocument("</title> & co", body));
  expect(saved.title).toBe("</title> & co");
  expect([...saved.querySelectorAll("pre")].map((it) => it.textContent)).toEqual([long, "[\n  7\n]"]);
  expect(styleOf(saved, "td").backgroundColor).toBe("rgb(255, 0, 0)");
  expect(styleOf(saved, "table").borderCollapse).toBe("collapse");
  expect(saved.querySelector("img").naturalWidth).toBe(4);
  expect(saved.querySelector("h1 msup")).not.toBeNull();
});

test("saved cells keep their images, and their links to each other", async () => {
  const resolveImage = () => new Blob([svg]);
  const body = await cellsToHtml([
    { cell_type: "markdown", source: "[a](#What's-next?) [b](#whats-next) [c](#end) [d](#nowhere)" },
    { cell_type: "code", source: "<b>", outputs: [html('<p id="end">End<img src="a.svg">')], resolveImage },
    { cell_type: "markdown", source: "## What's next?" },
  ]);
  const { contentDocument: saved } = await mountFrame(htmlDocument("Cells", body));
  const targetOf = (link) => saved.getElementById(decodeURIComponent(link.hash.slice(1)))?.textContent;
  expect([...saved.links].map(targetOf)).toEqual(["What's next?", "What's next?", "End"]);
  expect([saved.querySelector("pre").textContent, saved.querySelector("img").naturalWidth]).toEqual(["<b>", 30]);
});
