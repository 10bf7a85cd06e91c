import { expect, test } from "vitest";
import { loadOnce } from "../../src/async/load-once.js";

test("callers go on in call order, though a second load would have ended first", async () => {
  const delays = [20, 0];
  const load = loadOnce(() => new Promise((resolve) => setTimeout(resolve, delays.shift())));
  const order = [];
  await Promise.all([1, 2].map((caller) => load().then(() => order.push(caller))));
  expect(order).toEqual([1, 2]);
});

test("a failure is tried again, and a success is kept", async () => {
  let tries = 0;
  const load = loadOnce(() => (++tries === 1 ? Promise.reject(new Error("offline")) : Promise.resolve(tries)));
  await expect(load()).rejects.toThrow("offline");
  expect([await load(), await load()]).toEqual([2, 2]);
});
