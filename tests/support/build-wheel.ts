import { strToU8, zipSync } from "fflate";

export function buildWheel(name, files, depends = []) {
  const info = `${name.replaceAll("-", "_")}-1.0.dist-info`;
  const requires = depends.map((it) => `Requires-Dist: ${it}\n`).join("");
  const entries = Object.entries({
    ...files,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n${requires}`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: "",
  });
  const bytes = zipSync(Object.fromEntries(entries.map(([path, text]) => [path, strToU8(text)])));
  return { fileName: `${name.replaceAll("-", "_")}-1.0-py3-none-any.whl`, bytes };
}
