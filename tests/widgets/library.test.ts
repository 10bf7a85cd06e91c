import { createServer } from "node:net";
import { afterEach, expect, inject, onTestFinished, test } from "vitest";
import { inside } from "../live/support.js";
import { launchChromium, serveLibrary } from "../support/pages.js";
import { evaluate, openTab, packageOptions, run, runAndShow, STATE, sees, show, VIEW } from "./support.js";

const [browser, url] = [await launchChromium(), await serveLibrary()];
const profile = await browser.newContext({ viewport: { width: 900, height: 3000 } });
profile.setDefaultTimeout(45_000);
const page = await openTab(await profile.newPage(), url, "shared");
await run(page, "import time\nimport ipywidgets as w");
afterEach(() => page.evaluate(() => document.body.replaceChildren()));

const readout = (frame) => frame.locator(".widget-readout").first();
const text = (locator) => expect.poll(() => locator.textContent());

test("views in two tabs agree, stale values are dropped, and all is live after a reload", async () => {
  const one = await openTab(await profile.newPage(), url, "two tabs");
  const { outputs } = await run(
    one,
    `import ipywidgets as w, time
seen = []
def slow(x=3):
    seen.append(x)
    time.sleep(0.2)
    print("square", x * x)
box = w.interactive(slow, x=(0, 100))
slider = box.children[0]
box`,
  );
  const two = await openTab(await profile.newPage(), url, "two tabs");
  const views = [await show(one, "a", outputs), await show(one, "b", outputs), await show(two, "a", outputs)];
  for (const view of views) await sees(view, "square 9");
  await views[2].getByRole("slider").evaluate((handle) => {
    for (let n = 0; n < 30; n++) handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  });
  for (const view of views) await sees(view, "square 1089");
  for (const view of views) await text(readout(view)).toBe("33");
  expect(await evaluate(one, "len(seen) < 8, seen == sorted(seen)")).toBe("(True, True)");
  await run(two, "slider.value = 500");
  for (const view of views) await text(readout(view)).toBe("100");
  expect(await two.locator("#a").textContent()).toBe("");

  await two.close();
  await one.evaluate(() => context.checkpoint());
  await openTab(one, url, "two tabs");
  const again = await show(one, "a", outputs);
  await sees(again, "square 10000");
  await again.getByRole("slider").press("ArrowLeft");
  await sees(again, "square 9801");

  await one.evaluate(() => context.restart());
  await again.getByRole("slider").press("ArrowLeft");
  await sees(one, "Run its cell to use it");
  await text(readout(again)).toBe("99");
  await one.close();
});

test("a touch wakes a context that fell asleep", async () => {
  const tab = await openTab(await profile.newPage(), url, "sleepy", { idleTimeoutMs: 500 });
  const view = await runAndShow(tab, "a", "import ipywidgets as w\nw.interactive(lambda on=False: print('is', on))");
  await sees(view, "is False");
  await expect.poll(() => tab.evaluate(async () => (await context.info()).state)).toBe("asleep");
  await view.getByRole("checkbox").click();
  await sees(view, "is True");
  await tab.close();
});

test("stock controls reach Python, with links, clicks in order, uploads, and errors that show", async () => {
  const view = await runAndShow(
    page,
    "a",
    `name, go, out, up = w.Text(description="Name"), w.Button(description="Go", icon="check"), w.Output(), w.FileUpload()
a, b, c = w.IntSlider(4), w.IntText(description="B"), w.BoundedIntText(description="C", max=5)
w.link((a, "value"), (b, "value")); w.jsdlink((b, "value"), (c, "value"))
day, secret = w.DatePicker(description="Day"), w.Password("hunter2")
@go.on_click
def greet(_):
    with out:
        print("Hello", name.value)
        display(w.Label("nested"))
        1 / 0
go.on_click(lambda _: [][0])
tab = w.Tab([w.VBox([name, go, out, up, a, b, c, day, secret]), w.HTMLMath("$x^2$")], titles=["Form", "Maths"])
tab`,
  );
  await page.evaluate(() => {
    globalThis.late = "";
    sandbox.on("output", ({ output }) => (globalThis.late += output.text ?? ""));
  });
  await view.getByLabel("Name").pressSequentially("Ada");
  await view.getByRole("button", { name: "Go" }).click();
  for (const expected of ["Hello Ada", "nested", "ZeroDivisionError"]) await sees(view, expected);
  await expect.poll(() => page.evaluate(() => late)).toContain("IndexError");
  await view.getByLabel("B", { exact: true }).fill("9");
  await view.getByLabel("Day").fill("2024-02-29");
  await text(readout(view)).toBe("9");
  await expect.poll(() => view.getByLabel("C", { exact: true }).inputValue()).toBe("5");

  const choose = async (buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), view.getByText("Upload (").click()]);
    await chooser.setFiles({ name: "å.bin", mimeType: "application/octet-stream", buffer });
  };
  await choose(Buffer.from([0, 255, 7]));
  await sees(view, "Upload (1)");
  await expect
    .poll(() => evaluate(page, "[(file.name, bytes(file.content)) for file in up.value], str(day.value)"))
    .toBe(String.raw`([('å.bin', b'\x00\xff\x07')], '2024-02-29')`);
  await choose(Buffer.alloc(25 * 2 ** 20));
  await sees(page, /last change failed.*MB/);
  await view.getByText("Maths").click();
  await view.locator("math msup").waitFor();
  await view.getByLabel("Name").waitFor({ state: "hidden" });
  expect(JSON.stringify((await run(page, "tab")).outputs[0].metadata)).not.toContain("hunter2");
});

test("a widget is an output with its state, which is drawn with no context", async () => {
  const { outputs } = await run(
    page,
    `slider = w.IntSlider(value=3, max=10, description="Floors")
changes = []
slider.observe(lambda change: changes.append(change["new"]), names="value")
display(slider)
slider.value = 25`,
  );
  expect(await evaluate(page, "slider.value, changes")).toBe("(10, [10])");
  const [{ data, metadata }] = outputs;
  expect(metadata[STATE].state[data[VIEW].model_id].state).toMatchObject({ value: 10, description: "Floors" });
  await text(readout(await show(page, "saved", outputs, { live: false }))).toBe("10");

  expect(await page.evaluate((outputs) => render.outputsToHtml(outputs), outputs)).toContain("Floors: 10");

  await show(page, "bare", [{ ...outputs[0], data: { ...data, [VIEW]: { model_id: "gone" } }, metadata: {} }]);
  await text(page.locator("#bare")).toMatch(/^IntSlider\(.*Run the cell/);
  const errors = [];
  page.context().on("weberror", (event) => errors.push(event.error().message));
  const state = { _view_name: "Figure", layout: "IPY_MODEL_other" };
  const foreign = { model_name: "FigureModel", model_module: "bqplot", state };
  const needsExtension = { ...outputs[0], metadata: { [STATE]: { state: { [data[VIEW].model_id]: foreign } } } };
  await sees(await show(page, "foreign", [needsExtension], { live: false }), "needs the Jupyter extension bqplot");
  const loop = structuredClone(outputs[0]);
  loop.metadata[STATE].state[data[VIEW].model_id].state.layout = `IPY_MODEL_${data[VIEW].model_id}`;
  await show(page, "loop", [loop], { live: false });
  await sees(page.locator("#loop"), "holds itself");
  expect(errors).toEqual([]);
});

test("tqdm moves while its cell runs, and a flood of changes ends on the last", async () => {
  await run(page, "%pip install -q tqdm");
  await page.evaluate(() => {
    const element = document.body.appendChild(Object.assign(document.createElement("div"), { id: "a" }));
    const area = new render.OutputArea(element, { context });
    const code = "from tqdm.auto import trange\nfor _ in trange(10**9): pass";
    globalThis.running = context.run(code, { onOutput: (output) => area.push(output) });
  });
  const count = inside(page.locator("#a")).getByText(/\d+\/1000000000/);
  const first = await count.textContent();
  await text(count).not.toBe(first);
  expect(await page.evaluate(async () => (await Promise.all([running, context.interrupt()]))[0].abortReason)).toBe(
    "interrupt",
  );

  const bar = await run(page, "from tqdm.notebook import tqdm\n[c.upper() for c in tqdm('abc')]");
  expect(bar.result).toBe("['A', 'B', 'C']");
  await sees(await show(page, "done", bar.outputs, { live: false }), "3/3");

  const closed = await run(page, "gone = w.Label('soon closed')\ngone");
  await run(page, "gone.close()");
  await show(page, "closed", closed.outputs);
  await page.locator("#closed sandtab-widget[hidden]").waitFor({ state: "attached" });

  const view = await runAndShow(page, "flood", "label = w.Label('none')\nlabel");
  await sees(view, "none");
  await run(page, "for n in range(30_000): label.value = f'at {n}'");
  await sees(view, "at 29999");
});

test("interact redraws a matplotlib figure and a Plotly chart", async () => {
  const figure = await runAndShow(
    page,
    "figure",
    "import matplotlib.pyplot as plt\n@w.interact\ndef draw(n=2):\n    plt.figure(figsize=(3, 2))\n    plt.plot(range(n))",
  );
  const before = await figure.locator("img").getAttribute("src");
  await figure.getByRole("slider").press("ArrowRight");
  await expect.poll(() => figure.locator("img").getAttribute("src")).not.toBe(before);

  const chart = await runAndShow(
    page,
    "chart",
    "import plotly.graph_objects as go\n@w.interact\ndef bars(n=2):\n    return go.Figure(go.Bar(y=[1] * n))",
  );
  await expect.poll(() => chart.locator(".point").count()).toBe(2);
  await chart.getByRole("slider").press("ArrowRight");
  await expect.poll(() => chart.locator(".point").count()).toBe(3);
});

test("markup and addresses in widgets run nothing and open no connection", async () => {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const view = await runAndShow(
    page,
    "a",
    `to = "http://127.0.0.1:${server.address().port}/"
html = f"""<link rel=preconnect href={to}><img src={to} onerror="document.title='ran'"><iframe src={to}></iframe>
<meta http-equiv=refresh content="0;{to}"><style>@import url({to}); b {{ background: url({to}) }}</style><a href={to}><b>kept</b></a>"""
out = w.Output()
out.append_display_data(type("Page", (), {"_repr_html_": lambda self: html})())
w.VBox([
    w.HTML(html), w.HTMLMath(html), out, w.Checkbox(description=html, description_allow_html=True),
    w.Text(description=html, description_allow_html=True), w.Label("end", style={"background": f"url({to})"}),
    *[kind.from_url(to) for kind in (w.Image, w.Audio, w.Video)],
])`,
  );
  await expect.poll(() => view.locator("b", { hasText: "kept" }).count()).toBe(5);
  expect(await view.locator("body").locator("link, iframe, meta, [onerror], [href]").count()).toBe(0);
  await view.getByText("kept").first().click();
  await page.waitForTimeout(500);
  expect(connections).toBe(0);
  await fetch(`http://127.0.0.1:${server.address().port}/`).catch(() => {});
  expect(connections).toBeGreaterThan(0);
});

test("an anywidget runs behind the gate, and a saved one never by itself", async () => {
  const { outputs } = await run(
    page,
    `import anywidget, traitlets
class Counter(anywidget.AnyWidget):
    _esm = """export default { render({ model, el }) {
      const button = el.appendChild(document.createElement("button"));
      const show = () => button.textContent = "count " + model.get("count") + " of " + model.get("data").byteLength;
      button.onclick = () => { model.set("count", model.get("count") + 1); model.save_changes(); };
      model.on("change:count", show);
      show();
    } }"""
    count = traitlets.Int(0).tag(sync=True)
    data = traitlets.Bytes(b"abc").tag(sync=True)
counter = Counter()
w.VBox([w.Label("stock"), counter])`,
  );
  const never = await show(page, "never", outputs, { scripts: "never" });
  const saved = await show(page, "saved", outputs, { live: false });
  const asked = await show(page, "asked", outputs);
  await page.locator("#asked").getByRole("button", { name: "Run the script" }).click();
  await asked.getByText("count 0 of 3").click();
  await expect.poll(() => evaluate(page, "counter.count")).toBe("1");
  await run(page, "counter.count = 7");
  await sees(asked, "count 7");
  await sees(page.locator("#saved"), "Run the script");
  for (const view of [never, saved]) {
    await sees(view, "stock");
    expect(await view.getByRole("button").count()).toBe(0);
  }
});

test("widgets are live over connectSandbox and in <sandtab-cell>", async () => {
  const code = "import ipywidgets as w\nw.interactive(lambda x=3: print('twice', 2 * x))";
  const tab = await profile.newPage();
  onTestFinished(() => tab.close());
  await tab.goto(url);
  const { packagesUrl, indexes } = packageOptions();
  await tab.evaluate(`(async () => {
    const { connectSandbox } = await import("./lib/index.js");
    globalThis.render = await import("./lib/render.js");
    const sandbox = await connectSandbox("${inject("siteUrl")}embed.html", ${JSON.stringify({ packagesUrl, indexes })});
    globalThis.context = await sandbox.createContext({ name: "remote", packages: ["ipywidgets"] });
    await import("./lib/element.js");
  })()`);
  const remote = await runAndShow(tab, "remote", code);
  await tab.evaluate(
    (html) => document.body.insertAdjacentHTML("beforeend", html),
    `<sandtab-cell packages="ipywidgets" packages-url="${packagesUrl}" pypi-url="${indexes.pypi}"><pre>${code}</pre></sandtab-cell>`,
  );
  await tab.getByRole("button", { name: "Run" }).click();
  for (const view of [remote, inside(tab.locator("sandtab-cell"))]) {
    await view.getByRole("slider").press("ArrowRight");
    await sees(view, "twice 8");
  }
});
