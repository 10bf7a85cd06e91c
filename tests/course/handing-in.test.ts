import { translate } from "sandtab/element";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { addCell, partOf, slot } from "./cells.js";

let progress: HTMLElement;
const summary = () => expect.poll(() => partOf(progress, "summary").textContent);
const told = () => partOf(progress, "message").textContent + partOf(progress, "problem").textContent;
const exercise = (id, expected = 1) =>
  addCell("var n = 0", slot("check", `assert(n === ${expected}, "No")`), `id="${id}" language="js" remember`);
const state = (cell) => [cell.code, partOf(cell, "verdict").textContent];

beforeEach(async () => {
  progress = document.body.appendChild(document.createElement("sandtab-progress"));
  await expect.poll(() => progress.shadowRoot).toBeTruthy();
});

afterEach(() => {
  progress.remove();
  vi.restoreAllMocks();
  for (const key of Object.keys(localStorage)) if (key.startsWith("sandtab-cell:")) localStorage.removeItem(key);
});

/** These stand in for the browser's own dialogs, which tests/install/first-course.test.ts goes through. */
function save() {
  return new Promise((resolve) => {
    vi.spyOn(HTMLAnchorElement.prototype, "click").mockImplementation(function () {
      resolve(fetch(this.href).then((response) => response.json()));
    });
    partOf(progress, "save").click();
  });
}

async function load(content) {
  const { files, items } = new DataTransfer();
  items.add(new File([typeof content === "string" ? content : JSON.stringify(content)], "answers.json"));
  vi.spyOn(HTMLInputElement.prototype, "click").mockImplementation(function () {
    Object.assign(this, { files }).dispatchEvent(new Event("change"));
  });
  partOf(progress, "load").click();
  await expect.poll(told).not.toBe("");
  return told();
}

test("a file's verdicts are marked, stay text, and give way to a real check", async () => {
  const [a, b] = [exercise("a"), exercise("b", 2)];
  await Object.assign(a, { code: "var n = 1" }).check();
  await summary().toBe("1 of 2 correct");
  const file = await save();
  expect(file.answers).toMatchObject([
    { id: "a", code: ["var n = 1"], verdict: { passed: true, message: "Correct." } },
    { id: "b", label: "Exercise 2", verdict: null },
  ]);
  Object.assign(file.answers[1], { code: ["var n\r", "n = 3"], verdict: { passed: true, message: "<b>Yes</b>" } });
  const ran = vi.fn();
  b.addEventListener("sandtab-run", ran);
  expect(await load(file)).toBe("The answers are loaded.");
  await summary().toBe("2 of 2 correct (from a file, and not checked here: 1)");
  expect([...state(b), ran.mock.calls]).toEqual(["var n\nn = 3", "✓ From a file: <b>Yes</b>", []]);
  partOf(progress, "check").click();
  await summary().toBe("1 of 2 correct");
  expect(state(b)[1]).toBe("✗ No");
});

test("loading overwrites no answer unasked, and leaves none of the last pupil's", async () => {
  const [a, b] = [exercise("a"), exercise("b", 2)];
  a.code = b.code = "theirs";
  const file = await save();
  const c = exercise("c", 3);
  a.code = c.code = "mine";
  await b.reset();
  const codesAfter = async (choice) => {
    expect(await load(file)).toBe("Answers on this page that differ from the file: 2");
    partOf(progress, choice).click();
    await expect.poll(told).toBe(choice === "cancel" ? "" : "The answers are loaded.");
    return [a.code, b.code, c.code];
  };
  expect(await codesAfter("cancel")).toEqual(["mine", "var n = 0", "mine"]);
  expect(await codesAfter("keep")).toEqual(["mine", "theirs", "mine"]);
  expect(await codesAfter("replace")).toEqual(["theirs", "theirs", "var n = 0"]);
  partOf(a, "undo").click();
  expect(a.code).toBe("mine");
});

test("an answer follows its exercise, loses its verdict to a new check, and fits no namesake elsewhere", async () => {
  const old = [exercise("a"), exercise("b", 2), exercise("gone", 3)];
  const file = await save();
  for (const cell of old) cell.remove();
  for (const it of file.answers) Object.assign(it, { code: [it.id], verdict: { passed: true, message: "Yes" } });
  const changed = exercise("b", 20);
  expect(await load({ ...file, page: "/week2/", title: "Week 2" })).toBe("These answers are for another page: Week 2");
  const renamed = exercise("renamed");
  expect(await load(file)).toBe("The answers are loaded. This page has no place for: Exercise 3");
  expect([state(changed), state(renamed)]).toEqual([
    ["b", ""],
    ["a", "✓ From a file: Yes"],
  ]);
});

test("a bad file is refused with its reason, and changes nothing", async () => {
  const cell = exercise("a");
  const file = await save();
  cell.code = "mine";
  const withAnswer = (changes) => ({ ...file, answers: [{ ...file.answers[0], ...changes }] });
  for (const [content, reason] of [
    ...["", "null", "[]", JSON.stringify(file).slice(0, -9)].map((it) => [it, "not a file of answers"]),
    [{ ...file, version: 2 }, "newer version"],
    [withAnswer({ code: [1] }), "damaged at answers.0.code.0"],
    [withAnswer({ verdict: { passed: "false", message: "" } }), "damaged at answers.0.verdict.passed"],
    [withAnswer({ code: ["\n".repeat(10_000)] }), "Exercise 1 has more than 10000 lines."],
    [withAnswer({ code: ["x".repeat(6e6)] }), "at most 5 MB"],
  ]) {
    expect(await load(content)).toContain(reason);
  }
  expect(cell.code).toBe("mine");
});

test("cells and progress that are already in the page take a translation", async () => {
  const cell = exercise("a");
  onTestFinished(() => translate({}));
  translate({ Check: "<i>Prüfen", "Correct.": "Richtig.", "{number} of {count} correct": "Von {count}: {number}" });
  expect([partOf(cell, "check").textContent, partOf(cell, "run").textContent]).toEqual(["<i>Prüfen", "Run"]);
  expect(await Object.assign(cell, { code: "var n = 1" }).check()).toEqual({ passed: true, message: "Richtig." });
  await summary().toBe("Von 1: 1");
});
