import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import type { Profile, Sandbox } from "../protocol/api.js";
import { DEFAULT_WORKSPACE, eventSchema, workspaceSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import { functionSchema, validate } from "../protocol/validate.js";
import { toolsOf } from "../tools/call-tool.js";
import { forward, type Remote, send, subscribe } from "./calls.js";
import { methods } from "./messages.js";
import { remoteContext } from "./remote-context.js";

export function remoteSandbox(remote: Remote, profile: Profile, close: () => Promise<void>): Sandbox {
  const { urls } = remote;
  const plain = forward(methods.sandbox, (method, args) => send(remote, { to: "sandbox", method }, args));
  const sessions = forward(methods.sessions, (method, args) => send(remote, { to: "sessions", method }, args));
  const sandbox: Sandbox = {
    ...plain,
    createContext: (options) => remoteContext(remote, { to: "createContext" }, [], urls.offer(options)),
    getContext: (id, options) => remoteContext(remote, { to: "getContext" }, [id], options),
    files(workspace = DEFAULT_WORKSPACE) {
      validate(workspaceSchema, workspace, "workspace");
      return forward(methods.files, (method, args) => send(remote, { to: "files", method, workspace }, args));
    },
    prefetch: (packages) => plain.prefetch(urls.offerPackages(packages)),
    sessions: { ...sessions, start: (request) => sessions.start(urls.offer(request)) },
    archive: forward(methods.archive, (method, args) => send(remote, { to: "archive", method }, args)),
    folders: { ...forward(["open", "reconnect", "browse"], refuseFolders), list: async () => [] },
    ...toolsOf(() => sandbox, profile, remote.grants),
    on(event, listener) {
      validate(eventSchema, event, "event");
      validate(functionSchema(), listener, "listener");
      return subscribe(remote.connection, { to: "listen", event }, listener as (detail: unknown) => void);
    },
    close,
    [asyncDispose]: () => warnOnFailure(close()),
  };
  return sandbox;
}

async function refuseFolders(): Promise<never> {
  const message = "A folder on disk needs createSandbox, since browsers let no other origin use a page's handle";
  throw new SandboxError("UNSUPPORTED_ENVIRONMENT", message);
}
