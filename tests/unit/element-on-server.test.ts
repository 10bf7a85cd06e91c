import { expect, test } from "vitest";

test("sandtab/element can be imported where there is no DOM", async () => {
  expect(globalThis.HTMLElement).toBeUndefined();
  expect((await import("sandtab/element")).SandtabCell).toBeTypeOf("function");
});
