// An npm registry over tarballs on this machine, for tests and the benchmark.
//
//   /npm<options>/       The registry. Options are words that each follow a dash, as in /npm-old-3f9a/:
//                          old      SHA-1 sums in the place of integrity hashes
//                          corrupt  tarballs that do not match their hashes
//                          first    only the lowest version of each package, until /npm<options>/-/publish
//                        Any other word only gives the registry an address, and so a log and faults, of its own.
//   /npm<options>/-/log  The requests made so far, as JSON.
//   /npm<options>/-/down Makes it drop every request, until /npm<options>/-/up.

import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import compare from "semver/functions/compare.js";
import type { LoggedRequest } from "./loopback-index.js";
import type { Interceptor } from "./static-server.js";

interface Published {
  manifest: { name: string; version: string };
  bytes: Uint8Array;
}

const pathOf = ({ manifest: { name, version } }: Published) => `${name}/-/${name.replace(/.*\//, "")}-${version}.tgz`;

export async function loopbackRegistry(tarballs: Uint8Array[]): Promise<Interceptor> {
  const published = (await Promise.all(tarballs.map(read))).sort((a, b) =>
    compare(a.manifest.version, b.manifest.version),
  );
  const states = new Map<string, { log: LoggedRequest[]; isDown?: boolean; hasAll?: boolean }>();
  return (request, response) => {
    const [, root, path = ""] = decodeURIComponent(request.url ?? "").match(/^\/(npm(?:-[\w-]+)?)\/(.*)/) ?? [];
    if (!root) return false;
    const options = root.split("-");
    const state = states.get(root) ?? { log: [] };
    states.set(root, state);
    response.setHeader("Access-Control-Allow-Origin", "*").setHeader("Cache-Control", "no-store");
    if (path.startsWith("-/")) {
      if (path === "-/down" || path === "-/up") state.isDown = path === "-/down";
      state.hasAll ||= path === "-/publish";
      response.end(JSON.stringify(state.log));
      return true;
    }
    if (state.isDown) return Boolean(request.socket.destroy());
    state.log.push({ path, cookie: request.headers.cookie, referer: request.headers.referer });
    const file = published.find((it) => pathOf(it) === path);
    const versions = published.filter(({ manifest }) => manifest.name === path);
    if (options.includes("first") && !state.hasAll) versions.splice(1);
    if (file) response.end(options.includes("corrupt") ? file.bytes.subarray(1) : file.bytes);
    else if (versions.length === 0) response.writeHead(404).end();
    else response.end(JSON.stringify(documentOf(versions, `http://${request.headers.host}/${root}/`, options)));
    return true;
  };
}

async function read(bytes: Uint8Array): Promise<Published> {
  const [entry] = await unpackTar(gunzipSync(bytes), { filter: ({ name }) => /^[^/]+\/package\.json$/.test(name) });
  return { manifest: JSON.parse(new TextDecoder().decode(entry?.data)), bytes };
}

function documentOf(versions: Published[], base: string, options: string[]) {
  const entries = versions.map((it) => {
    const hash = options.includes("old")
      ? { shasum: createHash("sha1").update(it.bytes).digest("hex") }
      : { integrity: `sha512-${createHash("sha512").update(it.bytes).digest("base64")}` };
    return [it.manifest.version, { ...it.manifest, dist: { tarball: base + pathOf(it), ...hash } }] as const;
  });
  const numbers = entries.map(([version]) => version);
  const tags = { latest: numbers.findLast((it) => !it.includes("-")), next: numbers.at(-1) };
  return { "dist-tags": tags, versions: Object.fromEntries(entries) };
}
