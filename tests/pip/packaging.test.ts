// Requirements must mean here what they mean to pip. This needs python3 with `packaging` 26.1 or later.

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applies, parseRequirement } from "../../src/packages/requirements/requirement.js";
import { satisfies } from "../../src/packages/requirements/specifier.js";

const target = { python: "3.14.2", abi_version: "2026_0", platform: "emscripten_5_0_3" };

const one = fc.constantFrom;
const join = (...parts) => fc.tuple(...parts).map((it) => it.join(""));
const endings = ["", ".dev0", "a1", "rc1", "rc1.dev2", "rc1.post1", ".post0", ".post1.dev1", ".post2", "+abc.1", "-1"];
const versions = ["0.9", "1", "1.0", "1.0.1", "1.10", "2.0", "1!1.0"].flatMap((it) => endings.map((end) => it + end));

const space = one("", "", " ");
const clause = fc.oneof(
  join(
    one("==", "!=", "<", "<=", ">", ">=", "~=", "==="),
    space,
    one(...versions, "v1.0", "1.0RC1", "1.0-alpha.1", "x"),
  ),
  join(one("==", "!=", "~="), one("1.*", "1.0.*", "1.0.0.*", "1!1.*", "1.0rc1.*")),
);
const specifier = fc.array(clause, { maxLength: 2 }).map((it) => it.join(", "));
const comparison = fc.oneof(
  join(
    one("python_version", "python_full_version", "implementation_version", "platform_release"),
    one(" == ", "<", " >= ", "!=", " > ", "<=", "~="),
    one("'3.14'", '"3.9"', "'3.14.2'", "'3.100'"),
  ),
  join(
    one("sys_platform", "os.name", "platform_machine", "platform_system", "platform_python_implementation"),
    one(" == ", "!=", " in ", " not in "),
    one("'emscripten'", "'win32 posix'", "'CPython'", "'Emscripten'", "'wasm32'"),
  ),
  one("extra == 'My_Extra'", "'my.extra' == extra", "extra != 'x'", "'3.9' < python_version", "'ems' in sys_platform"),
  one("nothing == 'x'", "os_name", "os_name = 'x'"),
);
const { marker } = fc.letrec((tie) => ({
  marker: fc.oneof(
    { maxDepth: 3 },
    comparison,
    join(tie("marker"), one(" and ", " or "), tie("marker")),
    join(one("("), tie("marker"), one(")", ")", ")", "")),
  ),
}));
const name = join(one("a", "Foo_Bar.baz", "x-1", "a", "-a", "a b"), space, one("", "", "[One,my_extra]", "[]"), space);
const requirement = fc.oneof(
  join(name, specifier),
  join(name, one("("), specifier, one(")")),
  join(one("a", "a>=1", "a @ https://127.0.0.1/a;b.whl "), one(";", "; "), marker),
);

function answer(text) {
  try {
    const parsed = parseRequirement(text);
    return {
      name: parsed.name,
      extras: parsed.extras.toSorted(),
      location: parsed.location ?? null,
      accepts: versions.filter((version) => satisfies(version, parsed.specifier)),
      applies: ["", "my-extra"].map((extra) => applies(parsed, target, extra)),
    };
  } catch {
    return null;
  }
}

test("requirements are read, and versions and markers judged, as by Python's packaging", () => {
  const requirements = [...new Set(fc.sample(requirement, { numRuns: 12_000, seed: 1 }))];
  const input = JSON.stringify({ requirements, versions });
  const expected = JSON.parse(execFileSync("python3", ["tests/pip/oracle.py"], { input, maxBuffer: 2 ** 28 }));
  expect(expected.filter(Boolean).length).toBeGreaterThan(3000);
  for (const [place, text] of requirements.entries()) expect(answer(text), text).toEqual(expected[place]);
});
