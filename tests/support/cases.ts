import { expect } from "vitest";

/**
 * Runs one of tests/fixtures/cases in a new context. The cases are model-written, most after a public bug report
 * (`source`), and expect what CPython under IPython or V8's DevTools console gives. One with `limit` asks for something
 * that the platform makes hard.
 */
export async function runCase(context, { steps }) {
  for (const { code, stdin, expect: expected } of steps) {
    const result = await context.run(code, { stdin });
    const {
      stdoutIncludes = [],
      stderrIncludes = [],
      stderrExcludes = [],
      mimeIncludes = [],
      errorName,
      ...exact
    } = expected;
    const note = `${code}\n${result.stderr}`;
    expect(result, note).toMatchObject(exact);
    // Firefox has a name of its own for a stack overflow.
    if (errorName) expect(result.error?.name.replace("InternalError", "RangeError"), note).toBe(errorName);
    for (const type of mimeIncludes)
      expect(
        result.outputs.some(({ data }) => data?.[type]),
        `${type}: ${note}`,
      ).toBe(true);
    for (const text of stdoutIncludes) expect(result.stdout, note).toContain(text);
    for (const text of stderrIncludes) expect(result.stderr, note).toContain(text);
    for (const text of stderrExcludes) expect(result.stderr, note).not.toContain(text);
  }
}
