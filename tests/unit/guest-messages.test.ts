import fc from "fast-check";
import { expect, test } from "vitest";
import { conclude } from "../../src/context/results.js";
import { Channel } from "../../src/kernel/channel.js";
import { Collector } from "../../src/outputs/collector.js";
import { seal, unseal } from "../../src/protocol/channel.js";
import { replySchemas, topicSchemas } from "../../src/protocol/guest-schemas.js";

const options = { seed: 7, numRuns: Number(process.env.SANDTAB_FUZZ_RUNS ?? 3000) };
const junk = fc.anything({
  withBigInt: true,
  withDate: true,
  withMap: true,
  withTypedArray: true,
  withSparseArray: true,
  maxDepth: 2,
});
/** Mostly right, so that the fuzzing gets past the first field. */
const mostly = (right) => fc.oneof({ arbitrary: right, weight: 12 }, { arbitrary: junk, weight: 1 });
const record = (shape) =>
  mostly(fc.record(Object.fromEntries(Object.entries(shape).map(([key, it]) => [key, mostly(it)]))));

const mime = fc.dictionary(
  fc.constantFrom("text/plain", "text/html", "__proto__", "toString", "display_id"),
  fc.oneof(fc.string(), junk),
);
const output = record({
  output_type: fc.constantFrom("stream", "display_data", "update_display_data", "clear_output", "gap", "error"),
  name: fc.constantFrom("stdout", "stderr"),
  text: fc.string(),
  data: mime,
  metadata: mime,
  display_id: fc.string(),
  wait: fc.boolean(),
  chars: fc.double(),
});
const outputs = fc.array(output, { maxLength: 2 });
const path = fc
  .array(fc.constantFrom("a", "..", ".", "", "\0", "b\\c"), { maxLength: 3 })
  .map((parts) => parts.join("/"));
const change = record({
  type: fc.constantFrom("file", "folder", "deleted"),
  path,
  data: fc.constant(new Blob()),
  modifiedAt: fc.double(),
});

test("whatever passes as a run's outcome makes a result that is plain JSON and stays in the workspace", () => {
  let passed = 0;
  const outcome = record({
    outputs,
    files: fc.array(change, { maxLength: 1 }),
    result: record({ data: mime, metadata: mime }),
  });
  const property = fc.property(outcome, (sent) => {
    const { data } = replySchemas.run.safeParse(sent);
    if (!data) return;
    passed++;
    const printed = topicSchemas.output.safeParse(sent.outputs).data ?? [];
    const collector = new Collector(50);
    for (const output of printed) collector.add(output);
    const result = conclude(collector, data, { executionCount: 1, durationMs: 0, files: [] });
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    for (const { path, modifiedAt = 0 } of data.files) {
      expect(!/(^|\/)\.{0,2}(\/|$)|\0/.test(path)).toBe(true);
      expect(() => new Date(modifiedAt).toISOString()).not.toThrow();
    }
  });
  fc.assert(property, options);
  expect(passed).toBeGreaterThan(options.numRuns / 20);
});

test("the channel hands on only what fits its topic, and never throws", () => {
  const worker = { end: (reason) => expect.fail(reason.message) };
  const heard = [];
  new Channel(worker).on("output", (body) => heard.push(...body));
  const text = (value) => JSON.stringify(value, (_, it) => (typeof it === "bigint" ? null : it)) ?? "";
  const envelope = record({
    topic: fc.constantFrom("output", "output", "request", "__proto__"),
    json: fc.oneof(outputs.map(text), fc.string()),
    buffers: fc.constantFrom([], [new Blob()]),
  });
  fc.assert(
    fc.property(mostly(fc.array(envelope, { maxLength: 2 })), (sent) => void worker.onPost(sent)),
    options,
  );
  expect(heard.length).toBeGreaterThan(options.numRuns / 50);
  expect(JSON.parse(JSON.stringify(heard))).toEqual(heard);
  expect(heard.filter(({ output_type }) => output_type === "error")).toEqual([]);
});

test("a small file's plain bytes cross the channel", () => {
  const { data } = unseal(structuredClone(seal("delivered", { data: Uint8Array.of(1, 2).buffer })));
  expect(data).toBeInstanceOf(ArrayBuffer);
  expect([...new Uint8Array(data)]).toEqual([1, 2]);
});
