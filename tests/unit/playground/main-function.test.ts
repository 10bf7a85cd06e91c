import { expect, test } from "vitest";
import { kindOfMain } from "../../../src/app/scripts/main-function.js";

test.for([
  ["print(1)", undefined],
  ["def main():\n    a = yield UI()\n", "generator"],
  ["async def main(\n    a=1,\n) -> None:\n    '''Doc\nstring'''\n\n# note\n    yield from b()", "generator"],
  ["def main(): yield 1", "generator"],
  ["def main():\n    def inner():\n        yield 1\n\n        yield 2\n    print(*inner())\nmain()", "other"],
  ["def main():\n    def inner():\n        pass\n    yield 1", "generator"],
  ["def main():\n    print('yield')  # yield\n\ndef other():\n    yield 1", "other"],
  ['"""\ndef main():\n    yield\n"""', undefined],
  ["class A:\n    def main(self):\n        yield", undefined],
  ["from beams import main", "other"],
])("Python: %j", ([source, kind]) => expect(kindOfMain(source, "python")).toBe(kind));

test.for([
  ["export async function* main() {}", "generator"],
  ["\ufeffexport function *main() {}", "generator"],
  ["export function main() {}", "other"],
  ["function main() {}\nmain()", undefined],
])("JavaScript: %j", ([source, kind]) => expect(kindOfMain(source, "javascript")).toBe(kind));
