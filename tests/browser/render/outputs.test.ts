import fc from "fast-check";
import { OutputArea, outputsToHtml, renderMarkdown, renderOutput } from "sandtab/render";
import { describe, expect, test, vi } from "vitest";
import { display, html, mount, redPng, show, stream, styleOf, styler, svg } from "../../support/render.js";

describe("text", () => {
  test("colours, carriage returns and markup characters", () => {
    const element = show(stream("10%\r99%\n\x1b[1;38;2;1;2;3m<b>bold</b>\x1b[0m plain"));
    expect(element.textContent).toBe("99%\n<b>bold</b> plain");
    expect(styleOf(element, "[style]")).toMatchObject({ color: "rgb(1, 2, 3)", fontWeight: "700" });
  });

  test("named colours follow the page's text colour and its variables", () => {
    const element = show(stream("\x1b[31mred"));
    const onLight = styleOf(element, "[style]").color;
    element.style.color = "white";
    expect(styleOf(element, "span[style]").color).not.toBe(onLight);
    element.style.setProperty("--sandtab-ansi-red", "rgb(9, 9, 9)");
    expect(styleOf(element, "span[style]").color).toBe("rgb(9, 9, 9)");
  });

  test("a traceback leads to its lines", () => {
    const traceback = ['  File "<cell 3>", line 12, in f', "    at g (<cell 4>:5:6)", "ValueError: no"];
    const onTracebackLine = vi.fn();
    const element = show({ output_type: "error", ename: "ValueError", evalue: "no", traceback }, { onTracebackLine });
    for (const button of element.querySelectorAll("button")) button.click();
    expect(onTracebackLine.mock.calls.join(" ")).toBe("3,12 4,5");
    expect(element.textContent).toBe(traceback.join("\n"));
  });
});

describe("rich types", () => {
  test("a Styler table keeps its styles, which reach no other table and leave with it", () => {
    const other = show(html('<table id="T_1"><tr><td id="T_1_row0_col0">0</td></tr></table>'));
    const sheets = document.adoptedStyleSheets.length;
    const element = show(html(styler));
    expect(styleOf(element, "td")).toMatchObject({ backgroundColor: "rgb(255, 0, 0)", paddingLeft: "7px" });
    expect(styleOf(other, "td").backgroundColor).toBe("rgba(0, 0, 0, 0)");
    element.replaceChildren();
    expect(document.adoptedStyleSheets).toHaveLength(sheets);
  });

  test("colours chosen for a white page stay readable on a dark one", () => {
    const css = "#a, #b, #e { background-color: yellow } #b { color: navy } #c { color: black } .e { color: red }";
    const cells =
      '<i id=a>a</i><i id=b>b</i><i id=c>c</i><i style="background: #fff">d</i><i id=e class=e>e</i><i>f</i>';
    const element = show(html(`<style>${css}</style>${cells}`));
    const colours = () => [...element.querySelectorAll("i")].map((it) => getComputedStyle(it).color);
    const [black, navy, red] = ["rgb(0, 0, 0)", "rgb(0, 0, 128)", "rgb(255, 0, 0)"];
    expect(colours()).toEqual([black, navy, black, black, red, black]);
    element.style.cssText = "color: white; color-scheme: dark";
    expect(colours()).toEqual([black, navy, "color(srgb 0.65 0.65 0.65)", black, red, "rgb(255, 255, 255)"]);
  });

  test("styles follow an output that is built apart and then put into a shadow root", () => {
    const element = document.createElement("div");
    renderOutput(html(styler), element);
    mount().attachShadow({ mode: "closed" }).append(element);
    expect(styleOf(element, "td").backgroundColor).toBe("rgb(255, 0, 0)");
    expect(styleOf(element, "table").borderCollapse).toBe("collapse");
  });

  test("sections that fold with a checkbox still do", () => {
    const element = show(
      html(
        "<style>p{display:none} :checked~p{display:block}</style><input type=checkbox id=c><label for=c>x</label><p>y",
      ),
    );
    expect(styleOf(element, "p").display).toBe("none");
    element.querySelector("label").click();
    expect(styleOf(element, "p").display).toBe("block");
  });

  test("images", async () => {
    const metadata = { "image/png": { width: 40 } };
    const png = show(display({ "image/png": `${redPng()}\n`, "text/plain": "<Figure>" }, metadata)).querySelector(
      "img",
    );
    const drawing = show(display({ "image/svg+xml": [svg] })).querySelector("img");
    await Promise.all([png.decode(), drawing.decode()]);
    expect([png.alt, png.width, png.height, drawing.naturalWidth]).toEqual(["<Figure>", 40, 20, 30]);
  });

  test("SVG without its namespace is drawn inline, and a broken image says so", async () => {
    const loose = show(display({ "image/svg+xml": '<svg><path id="p" d="M0 0h8v8z"/><use href="#p" x="9"/></svg>' }));
    const broken = show(display({ "image/png": "AAAA" }));
    await expect.poll(() => loose.querySelector("use")?.getBBox().width).toBe(8);
    await expect.poll(() => broken.textContent).toContain("cannot be shown");
  });

  test("maths", () => {
    const element = show(display({ "text/latex": "Area: $\\displaystyle \\frac{a}{2}$ <b>", "text/plain": "a/2" }));
    expect(element.querySelector("math mfrac").textContent).toBe("a2");
    expect(element.textContent).toBe("Area: a2 <b>");
    expect(show(display({ "text/latex": "$\\nosuch{x}$" })).textContent).toBe("$\\nosuch{x}$");
  });

  test("JSON", () => {
    const { textContent } = show(display({ "application/json": { name: "<b>", list: [1, null], none: {} } }));
    for (const row of ['name: "<b>"', "1: null", "none: {}"]) expect(textContent).toContain(row);
  });

  test("a type that cannot be shown says so, beside the plain text", () => {
    const widget = show(display({ "application/vnd.x+json": {}, "text/plain": "Slider()" }));
    expect(widget.textContent).toBe("Slider()Output of type application/vnd.x+json cannot be shown.");
    expect(show(html("<iframe src=map.html></iframe>")).textContent).toContain("load no pages");
  });

  test("malformed outputs never throw", () => {
    expect(show({ output_type: "pyout" }).textContent).toContain('"pyout", is unknown');
    expect(show({ output_type: "error", ename: "E", evalue: "v" }).textContent).toBe("E: v");
    const types = ["text/plain", "text/html", "text/markdown", "text/latex", "image/png", "application/json"];
    const any = fc.jsonValue();
    const output = fc.record({
      output_type: fc.constantFrom("stream", "error", "display_data", "execute_result", "update_display_data"),
      data: fc.oneof(any, fc.dictionary(fc.constantFrom(...types), any)),
      ...{ metadata: any, text: any, name: any, traceback: any },
    });
    const element = mount();
    const drawsOneBlock = (it) => {
      new OutputArea(element).set([it]);
      expect(element.children).toHaveLength(1);
    };
    fc.assert(fc.property(fc.oneof(any, output), drawsOneBlock), { seed: 1, numRuns: 300 });
  });
});

describe("huge outputs", () => {
  test("long text shows its head and tail, and the rest on request", () => {
    const text = Array.from({ length: 30_000 }, (_, line) => `line ${line}\n`).join("");
    const element = show(stream(text));
    expect(element.textContent.length).toBeLessThan(text.length / 3);
    expect(element.textContent).toMatch(/^line 0\n.*characters hidden.*line 29999\n$/s);
    while (element.querySelector("button")) element.querySelector("button").click();
    expect(element.textContent).toBe(text);
  });

  test("a long stream in small chunks keeps a bounded number of nodes", () => {
    const element = mount();
    const area = new OutputArea(element);
    for (let line = 0; line < 30_000; line++) area.push(stream(`\x1b[3${line % 8}m${line}\n`));
    expect(element.querySelectorAll("*").length).toBeLessThan(6000);
    expect(element.textContent).toMatch(/^0\n1\n.*29998\n29999\n$/s);
  });

  test("a write leaves the nodes of its line that it does not change", () => {
    const element = mount();
    const area = new OutputArea(element);
    area.push(stream("\x1b[32m.\x1b[0m"));
    const first = element.querySelector("span[style]");
    area.push(stream("\x1b[31mF\x1b[0m"));
    expect([first.isConnected, element.textContent]).toEqual([true, ".F"]);
  });

  test("large JSON is built as it is opened, and large HTML on request", () => {
    const rows = Array.from({ length: 50_000 }, (_, id) => ({ id }));
    expect(show(display({ "application/json": rows })).querySelectorAll("*").length).toBeLessThan(400);
    const element = show(html(`<p hidden>${"word ".repeat(250_000)}</p>`));
    expect(element.querySelector("p")).toBeNull();
    element.querySelector("button").click();
    expect(element.querySelector("p").textContent).toHaveLength(1_250_000);
  });
});

describe("OutputArea", () => {
  const shownAfter = (...outputs) => {
    const element = mount();
    const area = new OutputArea(element);
    for (const output of outputs) area.push(output);
    return [...element.children].map((child) => child.textContent);
  };
  const clear = (wait) => ({ output_type: "clear_output", wait });

  test("merges the chunks of a stream", () => {
    expect(shownAfter(stream("1/3"), stream("\r3/3\n"), stream("!", "stderr"), stream("x"))).toEqual([
      "3/3\n",
      "!",
      "x",
    ]);
  });

  test("clears at once, or when the next output comes", () => {
    expect(shownAfter(stream("a"), clear(false))).toEqual([]);
    expect(shownAfter(stream("a"), clear(true))).toEqual(["a"]);
    expect(shownAfter(stream("a"), clear(true), stream("b"), stream("c"))).toEqual(["bc"]);
  });

  test("a flood is folded, and unfolds in order", async () => {
    const element = mount();
    const area = new OutputArea(element);
    const numbers = Array.from({ length: 1000 }, (_, n) => `${n}`);
    for (const number of numbers) area.push(display({ "text/plain": number }));
    await expect.poll(() => element.textContent).toMatch(/199Show more \(780 outputs hidden\)980981.*998999$/);
    element.querySelector("button").click();
    await expect.poll(() => [...element.children].map((child) => child.textContent)).toEqual(numbers);
  });

  test("update keeps the elements of what has not changed", async () => {
    const element = mount();
    const area = new OutputArea(element);
    const table = html(styler);
    area.set([table, stream("a"), html("old")]);
    const before = [...element.children];
    area.update([table, stream("ab"), html("new")]);
    await expect.poll(() => element.textContent).toMatch(/abnew$/);
    expect([...element.children].map((child, index) => child === before[index])).toEqual([true, true, false]);
  });

  test("updates every display of an id in place", () => {
    const old = display({ "text/plain": "old" }, { display_id: "d" });
    const update = (display_id, text) => ({ ...html(text), output_type: "update_display_data", display_id });
    const shown = shownAfter(old, stream("-"), old, update("d", "newer"), update("d", "new"), update("other", "no"));
    expect(shown).toEqual(["new", "-", "new"]);
  });
});

describe("Markdown", () => {
  const markdown = (source, options) => {
    const element = mount();
    renderMarkdown(source, element, options);
    return element;
  };

  test.each([
    ["$a_1 * b_2 * c$ and $ x $", 2],
    ["$$\na\n- b\n=\nc\n$$", 1],
    ["Text\n\\begin{align}\na &= 1 \\\\\nb &= 2\n\\end{align}", 1],
    ["\\begin{eqnarray} a &=& 1 \\end{eqnarray}", 1],
    ["\\(x^2\\) but \\[1\\]", 1],
    ["$2x + 1 $, $2$nd and $ n $th", 3],
    ["5$ or 10$", 0],
    ["From $5 to $10, or \\$x\\$", 0],
    ["`$a$` and $HOME or `$b`\n\n```\n$$c$$\n```", 0],
  ])("%j has %i formulas", (source, count) => {
    const element = markdown(source);
    expect(element.querySelectorAll("math")).toHaveLength(count);
    expect(element.querySelector("em, li, h1, [title]")).toBeNull();
  });

  test.each(["Cost $5 and $10. $e^{i\\pi}$", "$10 ($e^{i\\pi}$)", "$HOME or $e^{i\\pi}$"])("%j has one", (source) => {
    expect([...markdown(source).querySelectorAll("math")].map((it) => it.textContent)).toEqual(["eiπ"]);
  });

  test("images come from resolveImage", async () => {
    const files = {
      "my plot.svg": new Blob([svg]),
      "attachment:a.png": await (await fetch(`data:;base64,${redPng()}`)).blob(),
    };
    const element = markdown("![](my%20plot.svg) ![](attachment:a.png) ![Map](gone.png)", {
      resolveImage: async (src) => files[src],
    });
    await expect.poll(() => [...element.querySelectorAll("img")].map((it) => it.naturalWidth)).toEqual([30, 4]);
    expect(element.textContent).toContain("Map (image not found: gone.png)");
  });

  test("can be saved once its promise has resolved", async () => {
    const element = document.createElement("div");
    await renderMarkdown("![](a.svg)", element, { resolveImage: async () => new Blob([svg]) });
    expect(element.innerHTML).toContain(`src="data:image/svg+xml;base64,${btoa(svg)}"`);
  });

  test("links never navigate the page", () => {
    const onLink = vi.fn();
    const element = markdown("[a](../b.ipynb) [b](#Next-part) [c](https://example.invalid/)\n\n## Next part", {
      onLink,
    });
    const [relative, fragment, web] = element.querySelectorAll("a");
    const scroll = vi.spyOn(element.querySelector("h2"), "scrollIntoView");
    const { href } = location;
    relative.click();
    fragment.click();
    expect(onLink.mock.calls).toEqual([["../b.ipynb"]]);
    expect(scroll).toHaveBeenCalledOnce();
    expect(location.href).toBe(href);
    expect(web).toMatchObject({ target: "_blank", rel: "noopener noreferrer" });
    expect(markdown("[a](b.ipynb)").querySelector("[href]")).toBeNull();
  });
});

describe("a link in an output", () => {
  const address = "https://example.invalid/?secret=%3Cb%3E";
  const outputs = {
    HTML: html(`<style>dialog, pre { display: none }</style><a href="${address}">docs</a>`),
    Markdown: display({ "text/markdown": `[docs](${address})` }),
    "an image from the web": html(`<img src="${address}" alt="docs">`),
  };

  test.each(Object.entries(outputs))("shows its address and asks first: %s", async (_, output) => {
    const link = show(output).querySelector("a");
    expect(link.getAttribute("href")).toBe("#");
    link.click();
    const dialog = document.querySelector("dialog:modal");
    const shown = dialog.querySelector("pre");
    expect([shown.textContent, shown.checkVisibility()]).toEqual([address, true]);
    expect(dialog.querySelector("a")).toMatchObject({ href: address, target: "_blank", rel: "noopener noreferrer" });
    expect(document.activeElement.textContent).toBe("Cancel");
    document.activeElement.click();
    await expect.poll(() => dialog.isConnected).toBe(false);
  });

  test.each(Object.entries(outputs))("is saved as its text and its address: %s", (_, output) => {
    const saved = new DOMParser().parseFromString(outputsToHtml([output]), "text/html");
    expect([...saved.querySelectorAll("[*|href]")]).toEqual([]);
    expect(saved.body.textContent).toContain(address);
    expect(saved.body.textContent).toContain("docs");
  });
});
