// Times a TypeScript cell beside the same cell in JavaScript, and the first use of Node's modules and of packages.

import { loopbackRegistry } from "../scripts/loopback-registry.js";
import { realTarballs } from "../scripts/npm-tarballs.js";
import { heading, Profile, row, serveBench } from "./harness.js";

const CELLS = [
  ["`1 + 1`", "1 + 1", "1 + 1"],
  [
    "a function and its call",
    "function area(r: { w: number; h: number }): number { return r.w * r.h }\narea({ w: 2, h: 3 })",
    "function area(r) { return r.w * r.h }\narea({ w: 2, h: 3 })",
  ],
] as const;
const IMPORTS = process.argv.includes("cells") ? [] : ["node:fs", "papaparse", "zod", "lodash-es", "mathjs"];

const server = await serveBench(undefined, await loopbackRegistry(IMPORTS.length > 0 ? realTarballs() : []));
const profile = await Profile.launch(server.origin);
try {
  heading("round trip", "TypeScript, ms", "JavaScript, ms", "ratio", "target");
  for (const [name, typed, plain] of CELLS) {
    const [typescript = 0, javascript = 0] = await profile.run("cellRoundTrips", [
      ["typescript", typed],
      ["javascript", plain],
    ]);
    row(name, typescript, javascript, typescript / javascript, typescript > 2 * javascript ? "2, missed" : "2");
  }
  heading("first import in a context", "from the registry, ms", "stored, ms");
  for (const name of IMPORTS) {
    row(name, await profile.run("firstCell", `import "${name}"`), await profile.run("firstCell", `import "${name}"`));
  }
} finally {
  await profile.browser.close();
  await server.close();
}
