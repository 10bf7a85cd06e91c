import fc from "fast-check";
import { expect, test } from "vitest";
import { commandOf, expectAllSame, oneOf, someOf } from "./commands.js";
import { awkwardText, expectSame, ours } from "./compare.js";

const bytes = fc.oneof(awkwardText, fc.uint8Array({ maxLength: 70, size: "max" }), fc.constant(new Uint8Array(67)));
const settings = fc.record({ stdin: bytes, files: fc.record({ a: bytes, b: bytes, "d/": fc.constant("") }) });

const COMMANDS = {
  dd: commandOf(
    "dd",
    oneOf("status=none"),
    oneOf("if=a", "if=a of=b", "of=b iflag=fullblock seek=2", "if=a of=c seek=1", "if=none of=b"),
    someOf("bs=1", "bs=7", "bs=1K", "count=3", "count=0", "conv=notrunc"),
  ),
  hexdump: commandOf("hexdump", oneOf("-C"), someOf("-v", "-n 20", "-s 0x3"), oneOf("a")),
  install: commandOf(
    "install",
    someOf("-D", "-m 600"),
    oneOf("a b", "a a", "a d", "a b d", "a e/f", "a b c", "none b"),
  ),
  factor: commandOf(
    "factor",
    fc.array(
      fc.maxSafeNat().map((it) => String(it % 1e12)),
      { minLength: 1, maxLength: 3 },
    ),
  ),
};

test.each(Object.entries(COMMANDS))("%s does what the real one does", (_, commands) =>
  expectAllSame(commands, settings, 25),
);

test.each([
  "seq 9 > a; dd if=a bs=4 skip=1 status=noxfer 2>&1; dd if=/dev/zero of=z bs=1K count=3 status=none; wc -c z",
  "seq 9 > a; install -Dm750 a x/y; install -d p/q; install a p; stat -c %a x/y p/q p/a; unlink a; unlink p; sync",
  `export A=1 B='$A'; t='$A \${B}x $C $ $1 \${A:-z} $constructor'; echo "$t" | envsubst; echo "$t" | envsubst '$B'`,
  "echo 0 1 97 | factor; factor 12 x",
  "nice -n 5 stdbuf -oL sh -c 'echo a; exit 3'",
  "echo a | tee a | shasum; shasum -a 384 a; shasum -a 256 a | shasum -a 256 -c; sha224sum a",
  "seq 30 | tee b | gzip > a.gz; zgrep -n 7 a.gz b; zgrep -ch -e 1 -e 2 a.gz b; zgrep 30 < a.gz; zgrep x a.gz; echo $?; zgrep 30 b none; echo $?",
])("%s", (script) => expectSame(script));

test.each([
  ["dd conv=ucase", "conv=ucase"],
  ["hexdump", "any format but -C"],
  ["factor 99999999999999999999", "as large as"],
])("%s is refused by name", async (command, named) => {
  expect(await ours(command)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(named) });
});
