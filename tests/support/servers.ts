import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { indexedFilesOf, loopbackIndex } from "../../scripts/loopback-index.js";
import { loopbackRegistry } from "../../scripts/loopback-registry.js";
import { realTarballs } from "../../scripts/npm-tarballs.js";
import { serveStatic } from "../../scripts/static-server.js";
import { answerSampleGit } from "./git-http.js";
import { indexProjects } from "./index-projects.js";
import { testTarballs } from "./npm-packages.js";
import { writePackages } from "./wheels.js";

/** `/http/echo` repeats the request, `/http/closed` has no CORS headers, and the rest are as their names say. */
function answerHttp(request, response) {
  const route = request.url.slice("/http/".length);
  const open = ["Origin", "Headers", "Methods"].map((it) => [`Access-Control-Allow-${it}`, "*"]);
  if (route !== "closed") for (const header of open) response.setHeader(...header);
  if (route === "moved") response.writeHead(302, { Location: "rain.csv" }).end();
  else if (route === "rain.csv") response.setHeader("Content-Encoding", "gzip").end(gzipSync("city,mm\nÅs,785\n"));
  else if (route === "echo") {
    const { method, headers } = request;
    text(request).then((body) => response.end(JSON.stringify([method, headers["x-token"] ?? null, body])));
  } else if (route !== "silent") response.writeHead(route === "closed" ? 200 : 404).end();
  return true;
}

/**
 * A loopback origin for guests to aim at. `/hit/<token>` answers anything with a small module and counts the request,
 * WebSocket upgrades included; `/hits/<token>` gives that count. A cookie `hit=<token>` counts for its token too.
 */
async function serveOutside(folder) {
  const hits = new Map();
  const count = ({ url, headers }) => {
    const tokens = [url.match(/^\/hit\/([^/?]+)/)?.[1], headers.cookie?.match(/\bhit=([^;]+)/)?.[1]];
    for (const token of tokens) if (token) hits.set(token, (hits.get(token) ?? 0) + 1);
  };
  const outside = await serveStatic({}, (request, response) => {
    if (request.url.startsWith("/http/")) return answerHttp(request, response);
    if (request.url.startsWith("/git/")) return answerSampleGit(folder, request, response);
    count(request);
    response.writeHead(200, { "Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript" });
    const token = request.url.match(/^\/hits\/(.+)/)?.[1];
    response.end(token ? String(hits.get(token) ?? 0) : "export default 'outside'; export const n = 7;");
    return true;
  });
  outside.server.on("upgrade", (request, socket) => {
    count(request);
    socket.destroy();
  });
  return outside;
}

/**
 * Serves the index, and packages with CORS, as a CDN does. Under `/flaky/<token>/` it serves the same, but fails in the way last set
 * by `/fault/<token>/<none | down | cut | corrupt>`.
 */
async function servePackages(mounts, index) {
  const faults = new Map();
  return serveStatic(mounts, (request, response) => {
    if (index(request, response)) return true;
    response.setHeader("Access-Control-Allow-Origin", "*");
    const [, route, token, ...rest] = request.url.split("/");
    if (route === "fault") {
      faults.set(token, rest[0]);
      response.end();
      return true;
    }
    if (route !== "flaky") return false;
    request.url = `/${rest.join("/")}`;
    const fault = faults.get(token);
    if (fault === "down") request.socket.destroy();
    else if (request.url.endsWith(".json")) return false;
    else if (fault === "corrupt") response.end("not what was asked for");
    else if (fault === "cut") response.writeHead(200, { "Content-Length": 9999 }).write("PK", () => response.destroy());
    else return false;
    return true;
  });
}

export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "sandtab-packages-"));
  writePackages(folder);
  const science = process.env.SANDTAB_PACKAGES;
  const pypi = loopbackIndex([...indexProjects, ...indexedFilesOf(science)]);
  const npm = await loopbackRegistry(project.name.startsWith("npm") ? realTarballs() : await testTarballs());
  const index = (request, response) => pypi(request, response) || npm(request, response);
  const mounts = { "/packages/": folder, "/core/": "node_modules/pyodide", ...(science && { "/science/": science }) };
  const packages = await servePackages(mounts, index);
  const outside = await serveOutside(folder);
  // The test scripts build the site with its index at /pypi/simple/ and its registry at /npm/.
  const site = await serveStatic({ "/sub/path/": "dist/site" }, index);
  project.provide("packagesUrl", `${packages.origin}/packages/`);
  project.provide("sciencePackagesUrl", science && `${packages.origin}/science/`);
  project.provide("outsideOrigin", outside.origin);
  project.provide("siteUrl", `${site.origin}/sub/path/`);
  return async () => {
    await Promise.all([packages.close(), outside.close(), site.close()]);
    rmSync(folder, { recursive: true });
  };
}
