import { expect, test } from "vitest";
import { CappedOutputs } from "../../src/outputs/capped-outputs.js";
import { Collector } from "../../src/outputs/collector.js";
import { OutputList } from "../../src/outputs/output-list.js";
import { limits } from "../../src/protocol/limits.js";

const stream = (text, name = "stdout") => ({ output_type: "stream", name, text });
const display = (text, metadata = {}) => ({ output_type: "display_data", data: { "text/plain": text }, metadata });
const named = (text, display_id) => display(text, { display_id });
const update = (text, display_id) => ({ ...display(text), output_type: "update_display_data", display_id });
const clear = (wait) => ({ output_type: "clear_output", wait });

function applied(list, events) {
  for (const event of events) list.apply(Object.freeze(event));
  return list;
}

test.each([
  [
    "chunks of one stream join",
    [stream("a"), stream("b"), stream("!", "stderr")],
    [stream("ab"), stream("!", "stderr")],
  ],
  ["a display parts them", [stream("a"), display("x"), stream("b")], [stream("a"), display("x"), stream("b")]],
  ["a clear empties the list", [stream("a"), clear(false)], []],
  ["one that waits leaves it", [stream("a"), clear(true)], [stream("a")]],
  ["until the next output", [stream("a"), clear(true), stream("b"), stream("c")], [stream("bc")]],
  ["which an update is not", [named("1", "d"), clear(true), update("2", "d")], [named("2", "d")]],
  [
    "an update reaches every display of its id",
    [named("1", "d"), named("1", "e"), named("1", "d"), update("2", "d"), update("3", "d")],
    [named("3", "d"), named("1", "e"), named("3", "d")],
  ],
  ["but none that was cleared", [named("1", "d"), clear(false), stream("a"), update("2", "d")], [stream("a")]],
])("%s", (_, events, outputs) => {
  expect(applied(new OutputList(), events).outputs).toEqual(outputs);
  expect(applied(new CappedOutputs(), events).toArray()).toEqual(outputs);
});

test("an output that has not changed stays the same object", () => {
  const list = applied(new CappedOutputs(), [stream("a"), stream("b"), named("1", "d"), display("x")]);
  const before = list.toArray();
  const after = applied(list, [update("2", "d")]).toArray();
  expect(after.map((output, index) => output === before[index])).toEqual([true, false, true]);
});

test("a display in the middle of text that is cut out stays, and can still be updated", () => {
  const events = [stream("a".repeat(500)), named("1", "d"), stream("b".repeat(500)), update("2", "d")];
  expect(applied(new CappedOutputs(100), events).toArray()).toEqual([
    stream("a".repeat(50)),
    named("2", "d"),
    stream(`\n[… 933 characters left out …]\n${"b".repeat(17)}`),
  ]);
});

test("displays past the limit are dropped, until a clear makes room", () => {
  const flood = Array.from({ length: limits.outputCount + 5 }, (_, n) => display(`${n}`));
  const list = applied(new CappedOutputs(), flood);
  expect([list.toArray().length, list.truncated]).toEqual([limits.outputCount, true]);
  expect(applied(list, [clear(true), display("x")]).toArray()).toEqual([display("x")]);
});

test("the mark for dropped displays stands before the error that ended the run", () => {
  const error = { output_type: "error", ename: "E", evalue: "", traceback: [] };
  const list = applied(new CappedOutputs(), [display("x"), { output_type: "gap", chars: 7 }, error]);
  expect(list.toArray()).toEqual([display("x"), stream("\n[… 7 characters left out …]\n"), error]);
});

test("what is overheard counts as printed, and touches no output", () => {
  const collector = new Collector(1000);
  collector.add(stream("mine "));
  for (const event of [stream("timer"), stream("!", "stderr"), display("x"), clear(false)]) collector.overhear(event);
  expect(collector.finish()).toEqual({
    outputs: [stream("mine ")],
    stdout: "mine timer",
    stderr: "!",
    truncated: false,
  });
});
