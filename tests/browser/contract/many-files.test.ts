import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();

test.each(["python", "javascript"])(
  "%s gets more files than one message holds, and its own come back",
  async (language) => {
    const first = await context("javascript");
    const write = "import { files } from 'sandtab'; for (let n = 0; n < 210; n++) await files.write('d/' + n, TEXT)";
    const total = {
      python: "import os\nsum(int(open(f'd/{it}').read()) for it in os.listdir('d'))",
      javascript:
        "import { files } from 'sandtab'; var sum = 0; for (let n = 0; n < 210; n++) sum += +(await files.readText('d/' + n)); sum",
    }[language];
    await evaluate(first, write.replace("TEXT", "'1'"));
    expect(new Set((await first.files.list("d")).map(({ path }) => path)).size).toBe(210);
    const second = await context(language, { workspace: first.workspace });
    expect(await evaluate(second, total)).toBe("210");
    await evaluate(first, write.replace("TEXT", "'2'"));
    expect(await evaluate(second, total)).toBe("420");
  },
);

test("bytes are written as they were at the call", async () => {
  const { files } = await context("javascript");
  const bytes = Uint8Array.of(1, 2, 3);
  const writes = [files.write("a", bytes.subarray(1)), files.write("b", "")];
  bytes.fill(0);
  await Promise.all(writes);
  expect([[...(await files.read("a"))], await files.readText("b")]).toEqual([[2, 3], ""]);
});
