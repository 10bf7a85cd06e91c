import { expect, test } from "vitest";
import {
  button,
  cell,
  choose,
  downloaded,
  edit,
  launchVisitor,
  openNotebook,
  openPanel,
  outputOf,
  run,
  runAll,
  sees,
  sources,
} from "./support.js";

const { visit, newProfile } = await launchVisitor();

test("a long run says what must wait for it, and its output outlives its tab", async () => {
  const page = await visit();
  await openNotebook(page, "Slow", ["let kept = 1", "'old result'"]);
  await runAll(page);
  await edit(page, 1);
  await page.keyboard.insertText("; kept = 2; console.log('one'); console.log('two'); for (;;);");
  await page.keyboard.press("Control+Enter");
  await sees(outputOf(page, 1), "two");
  await page.keyboard.press("Control+s");
  await sees(page, "saved only once it ends");
  await sees(await openPanel(page, "Variables"), "A cell is running.");
  await choose(page, "More for this notebook", "Fork");
  await sees(page, "The fork will open when");
  await button(page, "More for this notebook").click();
  expect(await page.getByRole("menuitem", { name: "Fork" }).isDisabled()).toBe(true);

  const other = await visit({ url: page.url() });
  await page.close();
  await sees(cell(other, 1), "This run has not finished");
  expect(await outputOf(other, 1).innerText()).toBe("one\ntwo\n");
  await other.reload();
  await sees(other, "Some variables did not come back.");
});

test("answers can be typed ahead, across questions and cells, and never act as commands", async () => {
  const page = await visit();
  const cells = [
    "import time\na = input('Name? ')\ntime.sleep(0.3)\nb = input('Town? ')",
    "import getpass\nc = getpass.getpass()",
    "a, b, c",
  ];
  await openNotebook(page, "Asking", cells, "python");
  await button(page, "Run all").dblclick();
  await page.getByRole("textbox", { name: "Name?" }).waitFor();
  expect(await outputOf(page, 0).innerText()).toBe("");
  await page.keyboard.type("Max\nmumbai xx\ndoc", { delay: 15 });
  await cell(page, 1).locator("input[type=password]:focus").waitFor();
  await page.keyboard.type("tor\n");
  await sees(outputOf(page, 2), "('Max', 'mumbai xx', 'doctor')");
  await sees(cell(page, 2), "[3]");
  expect(await outputOf(page, 0).innerText()).toBe("Name? Max\nTown? mumbai xx\n");
  expect(await outputOf(page, 1).innerText()).toBe("Password: ········\n");
  expect(await page.locator(".cell.code").count()).toBe(3);
});

test("a timer prints under its own cell while another runs", async () => {
  const page = await visit();
  const timer = "let waiting = false; setInterval(() => waiting && console.log('tick'), 50); 0";
  await openNotebook(page, "Timer", [timer, "waiting = true; console.log('mine'); await new Promise(() => {})"]);
  await button(page, "Run all").click();
  await sees(outputOf(page, 0), /tick\s+tick/);
  await button(page, "Stop").click();
  await sees(cell(page, 1), "[2]");
  expect(await outputOf(page, 1).innerText()).toMatch(/^mine\n(?!.*tick)/s);
});

test("a flood of output is folded into a box, says where it ends, and stops", async () => {
  const page = await visit();
  const floods = ["n = 0\nwhile True:\n    n += 1\n    display(n)", "while True:\n    print('line of text')"];
  await openNotebook(page, "Floods", floods, "python");
  for (const index of [0, 1]) {
    await button(cell(page, index), "Run cell").click();
    await sees(cell(page, index), "as much output as a run can show");
    await button(page, "Stop").click();
    await sees(outputOf(page, index), "KeyboardInterrupt");
    expect((await cell(page, index).boundingBox()).height).toBeLessThan(800);
  }
  expect(await outputOf(page, 0).locator(".sandtab-output").count()).toBeLessThan(250);
  await button(cell(page, 1), "Expand output").click();
  await expect.poll(async () => (await cell(page, 1).boundingBox()).height).toBeGreaterThan(10_000);
});

test("workspace images show in Markdown and in outputs, follow their files, and are downloaded", async () => {
  const page = await visit();
  const draw = (width) => `open('a.svg', 'w').write('<svg xmlns="http://www.w3.org/2000/svg" width="${width}"/>')`;
  const show = "from IPython.display import *\ndisplay(Markdown('![](a.svg)'), HTML('<img src=a.svg>'))";
  const cells = [{ cell_type: "markdown", source: "![](a.svg)" }, `${draw(10)}\n${show}`, draw(20)];
  await openNotebook(page, "Pictures", cells, "python");
  const widths = () => page.locator(".cell img").evaluateAll((images) => images.map((it) => it.naturalWidth));
  await run(page, 1);
  await expect.poll(widths).toEqual([10, 10, 10]);
  await run(page, 2);
  await expect.poll(widths).toEqual([20, 20, 20]);
  const { bytes } = await downloaded(page, () => choose(page, "More for this notebook", "Download as HTML"));
  expect(bytes.toString().match(/src="data:image\/svg/g)).toHaveLength(3);

  await cell(page, 0).focus();
  await page.keyboard.type("xxx");
  await expect.poll(() => sources(page)).toEqual([]);
  await page.keyboard.type("z");
  await expect.poll(() => sources(page)).toEqual([draw(20)]);
  await page.keyboard.type("xb");
  await expect.poll(() => sources(page)).toEqual([""]);
});

test("on a phone, the caret goes where the finger or the traceback points", async () => {
  const profile = await newProfile({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });
  const page = await visit({ profile });
  await openNotebook(page, "Phone", ["function f() {\n\tlet abc;\n\tabc.x;\n}", "f()"]);
  const caretLine = () =>
    page.locator("textarea:focus").evaluate((it) => `${it.value.slice(0, it.selectionStart).split("\n").at(-1)}|`);
  await runAll(page);
  await outputOf(page, 1).getByRole("button", { name: "<cell 1>:3" }).tap();
  expect(await caretLine()).toBe("\tabc.x;|");
  await cell(page, 1).locator(".still-code").tap();
  // Eight characters of 7.8 px into the second line.
  await cell(page, 0)
    .locator(".still-code")
    .tap({ position: { x: 14 + 8 * 7.8, y: 40 } });
  expect(await caretLine()).toBe("\tlet |");
});
