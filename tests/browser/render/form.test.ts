import axe from "axe-core";
import { renderForm } from "sandtab/render";
import { expect, test, vi } from "vitest";
import { server, userEvent } from "vitest/browser";
import { mount } from "../../support/render.js";

const beam = {
  title: "Beam",
  caption: "Simply supported",
  fields: [
    { name: "span", type: "number", label: "Span", unit: "m", min: 0, help: "Between supports", required: true },
    { name: "tag", type: "text", label: "Tag", default: "B1" },
    { name: "notes", type: "textarea", label: "Notes" },
    { name: "braced", type: "checkbox", label: "Braced", default: true },
    { name: "grade", type: "select", label: "Grade", options: ["S235", "S355"] },
    { name: "loads", type: "multiselect", label: "Loads", options: ["dead", "live", "snow"], default: ["dead"] },
  ],
};

function type(input, value) {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

const description = (input) => {
  const parts = input.getAttribute("aria-describedby").split(" ");
  return parts.map((id) => document.getElementById(id).textContent).filter(Boolean);
};

test("gives a typed answer for every field", () => {
  const onSubmit = vi.fn();
  const form = renderForm(beam, mount(), { onSubmit });
  type(form.elements.span, "6.5");
  form.elements.loads[2].click();
  form.requestSubmit();
  expect(onSubmit.mock.calls).toEqual([
    [{ span: 6.5, tag: "B1", notes: "", braced: true, grade: null, loads: ["dead", "snow"] }],
  ]);
});

test("starts from earlier answers", () => {
  const values = { span: 0, tag: "", notes: "a\nb", braced: false, grade: "S355", loads: [] };
  const onSubmit = vi.fn();
  const form = renderForm(beam, mount(), { values, submitLabel: "Revise", onSubmit });
  form.querySelector("button").click();
  expect(onSubmit).toHaveBeenCalledWith(values);
  expect(form.querySelector("button").textContent).toBe("Revise");
});

test("shows a problem at its field until it is put right, and axe finds nothing", async () => {
  const onSubmit = vi.fn();
  const form = renderForm(beam, mount(), { onSubmit });
  const { span } = form.elements;
  form.requestSubmit();
  expect(document.activeElement).toBe(span);
  expect(description(span)).toEqual(["m", "Between supports", "Span is required."]);
  expect((await axe.run(form)).violations).toEqual([]);
  type(span, "-1");
  expect([span.ariaInvalid, description(span)[2]]).toEqual(["true", "Span must be at least 0."]);
  type(span, "1");
  expect([span.ariaInvalid, description(span)[2]]).toEqual([null, undefined]);
  expect(onSubmit).not.toHaveBeenCalled();
});

test("submits once at a time, and shows a rejection", async () => {
  const onSubmit = vi.fn(() => Promise.reject(new Error("The session has ended.")));
  const form = renderForm(beam, mount(), { values: { span: 1 }, onSubmit });
  form.requestSubmit();
  form.requestSubmit();
  await expect.poll(() => form.querySelector("[role=alert]").textContent).toBe("The session has ended.");
  expect(onSubmit).toHaveBeenCalledOnce();
  form.requestSubmit();
  expect(onSubmit).toHaveBeenCalledTimes(2);
});

test("labels and answers stay text, and any name is a name", () => {
  const text = "<i>x</i>";
  const names = ["setAttribute", "onsubmit", "__proto__", "constructor"];
  const fields = names.map((name) => ({
    name,
    type: "select",
    label: text,
    unit: text,
    help: text,
    options: [text],
    default: text,
  }));
  const onSubmit = vi.fn();
  const form = renderForm({ title: text, caption: text, fields }, mount(), { onSubmit });
  form.requestSubmit();
  expect(form.querySelector("i")).toBeNull();
  expect(Object.entries(onSubmit.mock.calls[0][0])).toEqual(names.map((name) => [name, text]));
});

// Only Playwright can press real keys, and it drives only Chromium here.
test.runIf(server.provider === "playwright")("a number is never other than what was typed", async () => {
  const onSubmit = vi.fn();
  const form = renderForm({ title: "Beam", fields: [{ ...beam.fields[0], default: 6 }] }, mount(), { onSubmit });
  const { span } = form.elements;
  for (const [keys, problem] of [
    ["{Enter}", "Span is required."],
    ["1,500{Enter}", "Span could mean 1500 or 1.5: write one of those."],
    ["7x5{Enter}", "Span must be a number."],
    ["7,5{ArrowUp}{Enter}", undefined],
  ]) {
    await userEvent.clear(span);
    await userEvent.type(span, keys);
    expect(description(span)[2]).toBe(problem);
  }
  await userEvent.dblClick(form.querySelector("button"));
  expect(onSubmit.mock.calls).toEqual([[{ span: 8.5 }], [{ span: 8.5 }]]);
});

test("earlier answers that no longer fit are shown and refused", () => {
  const onSubmit = vi.fn();
  const form = renderForm(beam, mount(), { values: { span: -1, grade: "S460", loads: ["dead", "wind"] }, onSubmit });
  const { span, grade, loads } = form.elements;
  expect([span.value, grade.value, loads[3].value, loads[3].checked]).toEqual(["-1", "S460", "wind", true]);
  expect(form.querySelectorAll("[aria-invalid]")).toHaveLength(3);
  form.requestSubmit();
  expect(onSubmit).not.toHaveBeenCalled();
});
