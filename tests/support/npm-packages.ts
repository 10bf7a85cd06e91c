import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";

/** A manifest, and the other files of the package. */
const PACKAGES = [
  ...["1.0.0", "1.2.0", "2.0.0", "3.0.0-beta.1"].map((version) => [
    { name: "greet", version },
    {
      "index.js": `let calls = 0;\nexports.version = "${version}";\nexports.hello = (who) => "hello " + who;\nexports.count = () => ++calls;`,
    },
  ]),
  [
    { name: "@acme/shout", version: "1.0.0", type: "module", exports: "./main.js", dependencies: { greet: "^1.0.0" } },
    {
      "main.js": `import { hello, version } from "greet";
export const shout = (who) => hello(who).toUpperCase();
export const uses = version;
export function fail() {
  throw new RangeError("too loud");
}
export function spin() { for (;;); }`,
    },
  ],
  [
    {
      name: "dual",
      version: "1.0.0",
      imports: { "#where": { browser: "./web.js", default: "./server.js" } },
      exports: { ".": { import: "./dual.mjs", require: "./dual.cjs" }, "./parts/*": "./lib/*.js" },
    },
    {
      "dual.mjs": 'import where from "#where"; export default "module in " + where;',
      "dual.cjs": 'module.exports = "script in " + require("#where");',
      "web.js": 'module.exports = "browser";',
      "server.js": 'module.exports = "node";',
      "lib/a.js": 'module.exports = require("fs").readFileSync(__dirname + "/a.txt", "utf8");',
      "lib/a.txt": "its own data",
    },
  ],
  [
    { name: "plugin", version: "1.0.0", peerDependencies: { greet: "^1" }, dependencies: { old: "npm:greet@1.0.0" } },
    {
      "index.js": `exports.peer = require("greet"); exports.old = require("old").version;
exports.sees = [typeof window, typeof process.env];
try { require("not-declared") } catch (error) { exports.optional = error.code }`,
    },
  ],
  [
    { name: "native", version: "1.0.0", main: "build/addon.node", scripts: { install: "node install.js" } },
    { "build/addon.node": "machine code", "install.js": 'require("fs").writeFileSync("installed", "")' },
  ],
  [
    {
      name: "greeter",
      version: "1.0.0",
      bin: { greeter: "cli.mjs", hi: "./hi.sh" },
      dependencies: { greet: "^2.0.0" },
    },
    {
      "cli.mjs": '#!/usr/bin/env node\nimport { hello } from "greet"; console.log(hello(process.argv.slice(2)));',
      "hi.sh": '#!/bin/sh\necho hi "$@"',
    },
  ],
  [{ name: "escaping", version: "1.0.0" }, { "../../../outside.js": "" }],
  [{ name: "orphan", version: "1.0.0", dependencies: { nowhere: "1" } }, { "index.js": "" }],
  [{ name: "from-git", version: "1.0.0", dependencies: { x: "github:a/b" } }, { "index.js": "" }],
];

/** Small packages, as `npm pack` would make them. */
export function testTarballs() {
  const tarballs = PACKAGES.map(async ([manifest, files]) => {
    const entries = Object.entries({ "package.json": JSON.stringify(manifest), ...files }).map(([name, body]) => ({
      header: { name: `package/${name}`, size: Buffer.byteLength(body), mtime: new Date(0) },
      body,
    }));
    return gzipSync(await packTar(entries));
  });
  return Promise.all(tarballs);
}
