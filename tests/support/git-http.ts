// Serves repositories through the machine's own `git http-backend`.

import { execFile } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";

/** `/cut/` before a repository's name ends each pack early, `/moved/` redirects, and `/private/` wants me:secret. */
export function answerGit(root: string, request: IncomingMessage, response: ServerResponse): void {
  const [, manner, path = "", query = ""] = /^(?:\/(cut|moved|private))?([^?]*)\??(.*)$/.exec(request.url ?? "") ?? [];
  for (const it of ["Origin", "Headers"]) response.setHeader(`Access-Control-Allow-${it}`, "*");
  if (request.method === "OPTIONS") return void response.end();
  if (manner === "moved") return void response.writeHead(301, { Location: `${path}?${query}` }).end();
  if (manner === "private" && request.headers.authorization !== `Basic ${btoa("me:secret")}`)
    return void response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: path,
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  };
  const backend = execFile("git", ["http-backend"], { env, encoding: "buffer", maxBuffer: 2 ** 28 }, (_, output) => {
    const end = output.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(
      String(output.subarray(0, end))
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    const body = output.subarray(end + 4, manner === "cut" && request.method === "POST" ? -100 : undefined);
    response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(body);
  });
  if (backend.stdin) request.pipe(backend.stdin.on("error", () => request.resume()));
}
