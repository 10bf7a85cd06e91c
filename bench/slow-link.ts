import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Interceptor } from "../scripts/static-server.js";

const PIECE_BYTES = 32_768;
/** Hosts compress these types, and send the rest as they are. */
const COMPRESSED_TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

/** Serves the mounted files with gzip, over one link that all requests share. The first request for a file compresses it. */
export function slowLink(mounts: Record<string, string>, bitsPerSecond: number): Interceptor {
  const bodies = new Map<string, Buffer>();
  let freeAt = 0;
  return ({ url = "" }, response) => {
    const [prefix, folder] = Object.entries(mounts).find(([it]) => url.startsWith(it)) ?? [];
    const path = prefix && folder && join(folder, url.slice(prefix.length));
    if (!path || !existsSync(path)) return false;
    const type = COMPRESSED_TYPES[extname(path)];
    const body = bodies.get(path) ?? (type ? gzipSync(readFileSync(path)) : readFileSync(path));
    bodies.set(path, body);
    const headers = type && { "Content-Type": type, "Content-Encoding": "gzip" };
    response.writeHead(200, { "Content-Length": body.length, ...headers });
    void (async () => {
      for (let at = 0; at < body.length && !response.destroyed; at += PIECE_BYTES) {
        const piece = body.subarray(at, at + PIECE_BYTES);
        // A timer that fires a little late must not cost the link its time.
        freeAt = Math.max(freeAt, performance.now() - 5) + (8000 * piece.length) / bitsPerSecond;
        await sleep(freeAt - performance.now());
        response.write(piece);
      }
      response.end();
    })();
    return true;
  };
}
