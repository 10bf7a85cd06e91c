import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export interface StaticServer {
  /** Such as "http://127.0.0.1:4321", with no slash at the end. */
  origin: string;
  server: Server;
  close(): Promise<void>;
}

/** Returns true when it has taken the request. */
export type Interceptor = (request: IncomingMessage, response: ServerResponse) => boolean | undefined;

/** A plain static host on loopback, with no special headers. `mounts` maps a URL prefix such as "/a/b/" to a folder. */
export async function serveStatic(mounts: Record<string, string>, intercept?: Interceptor): Promise<StaticServer> {
  const folders = Object.entries(mounts).map(([prefix, folder]) => ({
    prefix,
    serve: sirv(folder, { dev: true, etag: true }),
  }));
  const server = createServer((request, response) => {
    if (intercept?.(request, response)) return;
    const url = request.url ?? "/";
    const folder = folders.find(({ prefix }) => url.startsWith(prefix));
    if (!folder) return void response.writeHead(404).end();
    request.url = url.slice(folder.prefix.length - 1);
    folder.serve(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    server,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
