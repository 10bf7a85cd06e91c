import { strToU8, zipSync } from "fflate";

export function buildWheel(name, files, depends = [], { version = "1.0", tags = "py3-none-any", headers = "" } = {}) {
  const stem = `${name.replaceAll("-", "_")}-${version}`;
  const requires = depends.map((it) => `Requires-Dist: ${it}\n`).join("");
  const members = {
    ...files,
    [`${stem}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${headers}${requires}`,
    [`${stem}.dist-info/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tags}\n`,
  };
  const record = Object.keys(members).map((path) => `${path},,\n`);
  const entries = Object.entries({ ...members, [`${stem}.dist-info/RECORD`]: record.join("") });
  const zipped = Object.fromEntries(entries.map(([path, text]) => [path, strToU8(text)]));
  return { fileName: `${stem}-${tags}.whl`, bytes: zipSync(zipped, { mtime: "2020-02-02" }) };
}
