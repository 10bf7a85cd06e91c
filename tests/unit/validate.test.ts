import { expect, test } from "vitest";
import * as z from "zod/mini";
import { validate } from "../../src/protocol/validate.js";

test.for([{}, Symbol("length"), { valueOf: 1, toString: 1 }])("an object whose length is %s is bad input", (length) => {
  expect(() => validate(z.string().check(z.maxLength(9)), { length }, "name")).toThrow(
    expect.objectContaining({ code: "INVALID_PARAMS", message: expect.stringMatching(/^name: /) }),
  );
});
