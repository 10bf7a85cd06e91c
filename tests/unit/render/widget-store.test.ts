import { expect, test } from "vitest";
import { difference, patched } from "../../../src/render/widgets/patches.js";
import { WidgetStore } from "../../../src/render/widgets/store.js";

const model = (state) => ({ model_name: "IntSliderModel", model_module: "@jupyter-widgets/controls", state });
const settle = () => new Promise((resolve) => setTimeout(resolve));

/** A store whose guest has answered the first question, and then holds each message until `finish`. */
async function liveStore() {
  const [sent, pending] = [[], []];
  let [listener, serial] = [undefined, 0];
  const store = new WidgetStore({
    on: (_, heard) => {
      listener = heard;
      return () => {};
    },
    send: (_, data) => new Promise((resolve) => sent.push(data) && pending.push(resolve)),
  });
  const tell = (models, more = {}) => listener({ serial: ++serial, models, ...more }, []);
  const finish = async (models, live = ["a"]) => {
    if (models) tell(models, { live });
    pending.shift()();
    await settle();
  };
  store.watch({ root: "a", changed() {}, heard() {}, refused() {} }, new Map([["a", model({ value: 0 })]]));
  await settle();
  await finish({ a: model({ value: 1 }) });
  sent.length = 0;
  return { store, sent, tell, finish, value: () => store.current("a").get("a").state.value };
}

test("values that wait are merged, but never across a click", async () => {
  const { store, sent, finish } = await liveStore();
  store.change("a", { state: { value: 2 } });
  await settle();
  for (const value of [3, 4]) store.change("a", { state: { value } });
  store.message({ id: "a", content: "click", buffers: [] });
  for (const value of [5, 6]) store.change("a", { state: { value } });
  for (let count = 0; count < 4; count++) await finish({});
  expect(sent.map((it) => it.content ?? it.state.value)).toEqual([2, 4, "click", 6]);
});

test("an old echo does not pull a control back, and the guest has the last word", async () => {
  const { store, finish, value } = await liveStore();
  store.change("a", { state: { value: 2 } });
  await settle();
  store.change("a", { state: { value: 50 } });
  await finish({ a: { state: { value: 2 } } });
  expect(value()).toBe(50);
  await finish({ a: { state: { value: 10 } } });
  expect(value()).toBe(10);
});

test("a change that nobody answers is undone, and the widget is found to be gone", async () => {
  const { store, finish, value } = await liveStore();
  store.change("a", { state: { value: 2 } });
  await settle();
  await finish();
  await finish();
  expect([value(), store.isLive("a")]).toEqual([1, false]);
});

test("a guest that went back in time is asked again, and nonsense from it is passed over", async () => {
  const { sent, tell, value } = await liveStore();
  tell({ a: { state: 5 }, b: [], c: { state: {}, buffers: [null] } }, { live: 3, custom: [] });
  tell({}, { serial: 1 });
  await settle();
  expect([value(), sent]).toEqual([1, [{ show: ["a"] }]]);
});

test("an attribute changes between binary and plain", () => {
  const binary = { ...model({}), buffers: [{ encoding: "base64", path: ["value"], data: "AA==" }] };
  const plain = model({ value: null });
  expect(patched(binary, difference(binary, plain))).toEqual(plain);
  expect(patched(plain, difference(plain, binary))).toEqual(binary);
  expect(difference(binary, structuredClone(binary))).toBeUndefined();
});
