import fc from "fast-check";
import { expect, test } from "vitest";
import { Collector } from "../../src/outputs/collector.js";
import { clip } from "../../src/outputs/text.js";
import { OutputBuffer } from "../../workers/shared/output-buffer.js";

const stream = (text, name = "stdout") => ({ output_type: "stream", name, text });
const display = (text, metadata = {}) => ({ output_type: "display_data", data: { "text/plain": text }, metadata });
const text = fc.string({ unit: fc.constantFrom("a", "b", "🙂", "é"), maxLength: 120, size: "max" });

function expectHeadAndTail(kept, whole, max) {
  expect(kept.isWellFormed()).toBe(true);
  if (whole.length <= max) return expect(kept).toBe(whole);
  const [, head, count, tail] = kept.match(/^(.*)\n\[… (\d+) characters left out …\]\n(.*)$/s);
  expect(kept.length).toBeLessThanOrEqual(max + 1);
  expect([whole.startsWith(head), whole.endsWith(tail)]).toEqual([true, true]);
  expect(head.length + Number(count) + tail.length).toBe(whole.length);
}

test("from the worker's buffer to the result, text keeps its head and tail and counts what it drops", () => {
  const property = fc.property(fc.array(text, { maxLength: 40 }), fc.integer({ min: 100, max: 400 }), (writes, max) => {
    const collector = new Collector(max);
    const collect = (outputs) => {
      for (const output of structuredClone(outputs)) collector.add(output);
    };
    const buffer = new OutputBuffer(collect);
    buffer.rotate(max);
    for (const written of writes) buffer.write("stdout", written);
    buffer.rotate(max);
    const { stdout, outputs, truncated } = collector.finish();
    const whole = writes.join("");
    expectHeadAndTail(stdout, whole, max);
    expectHeadAndTail(clip(whole, max), whole, max);
    expect([outputs, truncated]).toEqual([stdout ? [stream(stdout)] : [], whole.length > max]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("what was printed is the same however often it was cleared, and only the last frame is shown", () => {
  const frames = fc.array(fc.tuple(fc.array(text, { maxLength: 6 }), fc.boolean()), { maxLength: 40 });
  const property = fc.property(frames, fc.integer({ min: 100, max: 400 }), (frames, max) => {
    const collector = new Collector(max);
    const buffer = new OutputBuffer((outputs) => {
      for (const output of structuredClone(outputs)) collector.add(output);
    });
    buffer.rotate(max);
    for (const [writes, wait] of frames) {
      for (const written of writes) buffer.write("stdout", written);
      buffer.clear(wait);
    }
    buffer.write("stdout", "last");
    buffer.rotate(max);
    const { stdout, outputs } = collector.finish();
    expectHeadAndTail(stdout, `${frames.flatMap(([writes]) => writes).join("")}last`, max);
    expect(outputs).toEqual([stream("last")]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("clears and updates apply to the outputs, and leave what was printed alone", () => {
  const collector = new Collector(1000);
  const clear = (wait) => ({ output_type: "clear_output", wait });
  const update = { ...display("new"), output_type: "update_display_data", display_id: "d" };
  for (const output of [
    stream("a"),
    clear(true),
    stream("b"),
    stream("!", "stderr"),
    display("old", { display_id: "d" }),
    update,
    clear(true),
  ]) {
    collector.add(output);
  }
  expect(collector.finish()).toEqual({
    outputs: [stream("b"), stream("!", "stderr"), display("new", { display_id: "d" })],
    stdout: "ab",
    stderr: "!",
    truncated: false,
  });
});
