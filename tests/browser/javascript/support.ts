import { expect } from "vitest";
import { sharedSandbox } from "../../support/sandbox.js";

/** Call it at the top level. `js()` makes a context whose workspace holds the given files. */
export async function javascriptSandbox(settings = {}) {
  const { sandbox, context } = await sharedSandbox(settings);
  async function js(files = {}, options = {}) {
    const made = await context("javascript", options);
    for (const [path, text] of Object.entries(files)) await made.files.write(path, text);
    return made;
  }
  return { sandbox, js };
}

/** Runs code that must fail, and gives its error. */
export async function failure(context, code, options) {
  const result = await context.run(code, options);
  expect(result.success, `${code}\ngave ${result.result}`).toBe(false);
  return result.error;
}
