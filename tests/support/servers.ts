import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveStatic } from "../../scripts/static-server.js";
import { writePackages } from "./wheels.js";

/**
 * A loopback origin for guests to aim at. `/hit/<token>` answers anything with a small module and counts the request,
 * WebSocket upgrades included; `/hits/<token>` gives that count. A cookie `hit=<token>` counts for its token too.
 */
async function serveOutside() {
  const hits = new Map();
  const count = (url) => {
    const token = url.match(/^\/hit\/([^/?]+)/)?.[1];
    if (token) hits.set(token, (hits.get(token) ?? 0) + 1);
  };
  const outside = await serveStatic({}, (request, response) => {
    count(request.url);
    count(`/hit/${request.headers.cookie?.match(/\bhit=([^;]+)/)?.[1] ?? ""}`);
    response.writeHead(200, { "Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript" });
    const token = request.url.match(/^\/hits\/(.+)/)?.[1];
    response.end(token ? String(hits.get(token) ?? 0) : "export default 'outside'; export const n = 7;");
    return true;
  });
  outside.server.on("upgrade", (request, socket) => {
    count(request.url);
    socket.destroy();
  });
  return outside;
}

/**
 * Serves packages with CORS, as a CDN does. Under `/flaky/<token>/` it serves the same, but fails in the way last set
 * by `/fault/<token>/<none | down | cut | corrupt>`.
 */
async function servePackages(mounts) {
  const faults = new Map();
  return serveStatic(mounts, (request, response) => {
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
  const packages = await servePackages({
    "/packages/": folder,
    "/core/": "node_modules/pyodide",
    ...(science && { "/science/": science }),
  });
  const outside = await serveOutside();
  const site = await serveStatic({ "/sub/path/": "dist/site" });
  project.provide("packagesUrl", `${packages.origin}/packages/`);
  project.provide("sciencePackagesUrl", science && `${packages.origin}/science/`);
  project.provide("outsideOrigin", outside.origin);
  project.provide("siteUrl", `${site.origin}/sub/path/`);
  return async () => {
    await Promise.all([packages.close(), outside.close(), site.close()]);
    rmSync(folder, { recursive: true });
  };
}
