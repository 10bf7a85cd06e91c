import { expect, test } from "vitest";
import { agree, button, downloaded, edit, launchVisitor, openPanel, sees, shows, sources, upload } from "./support.js";

const { visit, newProfile } = await launchVisitor();

async function startExample(name) {
  const page = await visit();
  await (await openPanel(page, "Sessions")).getByRole("button", { name }).click();
  await button(page, "Run").click();
  return page;
}

async function answer(page, title, fields = {}) {
  const form = page.getByRole("form", { name: title, exact: true });
  for (const [label, value] of Object.entries(fields)) {
    const field = form.getByLabel(label);
    if (typeof value === "boolean") await field.setChecked(value);
    else if (typeof value === "string") await field.selectOption(value);
    else await field.fill(String(value));
  }
  await button(form, "Continue").click();
}

const row = (page, name) => page.getByRole("row", { name }).innerText();

test("the beam check is filled in across a reload, revised, and saved as a printable report", async () => {
  const page = await startExample("Beam check");
  await answer(page, "Beam", { Span: 6, Section: "IPE 160", "Uniform load": 4 });
  await answer(page, "Point load 1", { Force: 10, "From the left": 2, "Add another": true });
  await page.getByRole("form", { name: "Point load 2" }).waitFor();
  await page.reload();
  await answer(page, "Point load 2", { Force: 10, "From the left": 4 });
  await sees(page, "The beam fails in bending and deflection.");

  await sees(page.getByRole("region", { name: "Your answers" }), "4 kN/m");

  await button(page, "Revise step 1").click();
  await page.getByRole("form", { name: "Beam" }).waitFor();
  await page.reload();
  expect(await page.getByLabel("Section").inputValue()).toBe("IPE 160");
  await answer(page, "Beam", { Section: "IPE 240" });
  await sees(page, "The beam passes every check.");
  // With w = 4.301 kN/m: 1.5 (wL²/8 + PL/3) / W, and (5wL⁴/384 + 23PL³/648) / EI.
  expect(await row(page, "Bending")).toContain("182.2 MPa");
  expect(await row(page, "Deflection")).toContain("18.3 mm");

  const { name, bytes } = await downloaded(page, () => button(page, "Save report").click());
  expect(name).toBe("beam_check report.html");
  await page.goto("about:blank");
  await page.setContent(bytes.toString());
  expect(await row(page, "Point load 2")).toMatch(/10 kN\s+4 m/);
  expect(await row(page, "Section IPE")).toContain("IPE 240");
  expect(await page.locator("body").innerText()).not.toContain("Unfinished");
  expect(await page.locator("math").count()).toBeGreaterThan(0);
  expect((await page.pdf()).length).toBeGreaterThan(1000);
});

test("the pipe losses refuse a bad answer, are worked out, and can be cancelled", async () => {
  const page = await startExample("Pipe losses");
  await answer(page, "Duty", { "Pump efficiency": 140 });
  await page.locator("[aria-invalid=true]").waitFor();
  await answer(page, "Duty", { "Pump efficiency": 70 });
  await answer(page, "Pipe 1");
  // Re = 126,800 and ε/D = 0.00056, for which the Moody chart gives 0.020. Then (25 + 3.6) v²/2g is lost.
  expect(await row(page, "Steel")).toMatch(/1\.59 m\/s\s+0\.020\d\s+3\.69 m/);
  await sees(page, "15.7 m");

  await button(page, "Revise step 2").click();
  await answer(page, "Pipe 1", { "Add another": true });
  await page.getByRole("form", { name: "Pipe 2" }).waitFor();
  await button(page, "Cancel").click();
  await sees(page.getByRole("main"), "Cancelled");
});

test("a JavaScript session is carried on after a reload, keeps its answers through revisions, and is deleted", async () => {
  const page = await visit({ profile: await newProfile() });
  const source = `import { Field, UI } from "sandtab";
    const ask = (title, more) => UI(title, [Field("n", { type: "number", label: "Length", unit: "m", default: 1, ...more })]);
    export function* main() {
      const span = yield ask("Span");
      const load = yield ask("Load", { max: span.n });
      const tail = yield ask("Tail");
      console.log("Working");
      while (tail.n === 0);
      return { total: span.n + load.n + tail.n };
    }`;
  let panel = await openPanel(page, "Files");
  await upload(page, button(panel, "Upload"), { "sum.js": source });
  await panel.getByRole("button", { name: /^sum\.js/ }).click();
  await button(page, "Run").dblclick({ delay: 100 });
  const field = (title) => page.getByRole("form", { name: title }).getByLabel("Length");
  await field("Span").fill("7,5");
  await page.keyboard.press("Enter");
  await answer(page, "Load", { Length: 6 });
  await field("Tail").waitFor();
  panel = await openPanel(page, "Sessions");
  const rows = panel.getByRole("list", { name: "Sessions" }).getByRole("listitem");
  expect(await rows.locator("time").count()).toBe(1);

  await page.reload();
  await button(page, "Carry on").dblclick({ delay: 100 });
  await answer(page, "Tail", { Length: 0 });
  await sees(page.locator(".report"), "Working");
  const unfinished = await downloaded(page, () => button(page, "Save report").click());
  expect(unfinished.name).toBe("sum report (unfinished).html");
  expect(unfinished.bytes.toString()).toMatch(/Unfinished.*still running.*Working.*Span.*7\.5 m/s);

  await button(page, "Revise step 3").click();
  await answer(page, "Tail", { Length: 2 });
  await sees(page.getByRole("region", { name: "Result" }), "15.5");
  await button(page, "Revise step 2").click();
  await field("Load").waitFor();
  await button(page, "Revise step 1").click();
  await answer(page, "Span", { Length: 5 });
  await sees(page, "Length must be at most 5.");
  expect(await field("Load").inputValue()).toBe("6");
  await answer(page, "Load", { Length: 4 });
  await sees(page.getByRole("region", { name: "Result" }), "11");

  await openPanel(page, "Sessions");
  const statuses = async () => (await rows.allTextContents()).map((text) => text.match(/Completed|Superseded/)?.[0]);
  await expect.poll(statuses).toEqual(["Completed", ...Array(4).fill("Superseded")]);
  await button(rows.last(), "Delete session").click();
  await agree(page, "Delete");
  await expect.poll(() => rows.count()).toBe(4);
});

test("a module saved on Windows runs as a session", async () => {
  const page = await visit();
  const panel = await openPanel(page, "Files");
  await upload(page, button(panel, "Upload"), { "own.mjs": "\ufeffexport function* main() {\r\n  yield 'Maß';\r\n}" });
  await panel.getByRole("button", { name: /^own\.mjs/ }).click();
  await button(page, "Run").click();
  await sees(page.locator(".report"), "Maß");
});

test("an edited example is restored, and the edited version is kept", async () => {
  const page = await visit({ profile: await newProfile() });
  let panel = await openPanel(page, "Sessions");
  await panel.getByRole("button", { name: "Pipe losses" }).click();
  await page.locator(".view-line", { hasText: "const G" }).click();
  await page.keyboard.type("// mine");
  await button(panel, "Restore").dblclick();
  await sees(page, "Your version is now “pipe-loss (2).js”");
  await page.getByRole("main").getByText("// mine").waitFor({ state: "detached" });
  panel = await openPanel(page, "Files");
  await panel.getByRole("button", { name: /^pipe-loss \(2\)/ }).click();
  await sees(page.getByRole("main"), "mine");
  expect(await panel.getByRole("button", { name: /^pipe-loss/ }).count()).toBe(2);

  panel = await openPanel(page, "Notebooks");
  await panel.getByRole("button", { name: "A runaway loop" }).click();
  await shows(page, "A runaway loop");
  await edit(page, 1);
  await page.keyboard.type(" # mine");
  await button(panel, "Restore").click();
  await expect.poll(async () => String(await sources(page))).not.toContain("# mine");
  await panel.getByRole("button", { name: /^Python A runaway loop \(edited\)/ }).click();
  await expect.poll(async () => String(await sources(page))).toContain("# mine");
  expect(await button(panel, "Restore").count()).toBe(0);
});
