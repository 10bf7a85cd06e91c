// Serves repositories through the machine's own `git http-backend`.

import { execFile, execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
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

/** On a hostile branch, a folder has a name that would lead out of the work tree. */
const SAMPLES = String.raw`git init -q -b main git/sample; cd git/sample; git config user.name Ann; git config user.email ann@example.com
echo 'echo ran' > run; chmod +x run; ln -s run link; for n in 1 2; do seq $n 500 > data; git add -A; git commit -qm $n; done
inner=$(git rev-parse HEAD^{tree})
for pair in up=.. inside=.git; do
  git branch $(cut -d= -f1 <<< $pair) $(git commit-tree -m bad $(printf "040000 tree $inner\t$(cut -d= -f2 <<< $pair)\n" | git mktree))
done`;

/** Serves `/git/sample`, which is made on first use. Its branches `up` and `inside` are the hostile ones. */
export function answerSampleGit(root: string, request: IncomingMessage, response: ServerResponse): true {
  if (!existsSync(`${root}/git`)) execFileSync("bash", ["-ec", SAMPLES], { cwd: root });
  answerGit(root, request, response);
  return true;
}
