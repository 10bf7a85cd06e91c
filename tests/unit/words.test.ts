import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { say, translate } from "../../src/render/words.js";

const page = readFileSync("docs/reference/translating.md", "utf8");
const listed = new Function(`return ${/^translate\((.*)\);$/ms.exec(page)[1]}`)();

test("the manual lists every word that the element says, with the same values in each translation", () => {
  const source = ["src/element", "src/render"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`))
    .flatMap((path) => (path.endsWith(".ts") ? readFileSync(path, "utf8") : []))
    .join("\n");
  const said = new Set(Array.from(source.matchAll(/\bsay\(\s*"([^"]*)"/g), ([, text]) => text));
  expect(Object.keys(listed).sort()).toEqual([...said].sort());
  const valuesIn = (text) => text.match(/{\w+}/g)?.sort();
  for (const [english, text] of Object.entries(listed)) expect(valuesIn(text), english).toEqual(valuesIn(english));
});

test("a translation replaces the one before, and a faulty one is refused whole", () => {
  translate({ "Done in {time}": "{time} gebraucht" });
  expect(() => translate({ Run: "Los", Stop: 3 })).toThrow('The translation of "Stop" is not a string');
  expect([say("Done in {time}", { time: "{time}$&" }), say("Run")]).toEqual(["{time}$& gebraucht", "Run"]);
  translate({});
  expect(say("Done in {time}", { time: "1 s" })).toBe("Done in 1 s");
});
