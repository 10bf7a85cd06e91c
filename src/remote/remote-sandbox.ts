import { DEFAULT_WORKSPACE, eventSchema, workspaceSchema } from "../api/options.js";
import { asyncDispose, warnOnFailure } from "../async/dispose.js";
import { notify } from "../async/emitter.js";
import { ignore } from "../async/signals.js";
import type { Sandbox } from "../protocol/api.js";
import { functionSchema, validate } from "../protocol/validate.js";
import { callTool, toolDefinitions } from "../tools/call-tool.js";
import { forward, type Remote, send } from "./calls.js";
import { methods } from "./messages.js";
import { remoteContext } from "./remote-context.js";

export function remoteSandbox(remote: Remote, close: () => Promise<void>): Sandbox {
  const { urls } = remote;
  const plain = forward(methods.sandbox, (method, args) => send(remote, { to: "sandbox", method }, args));
  const sessions = forward(methods.sessions, (method, args) => send(remote, { to: "sessions", method }, args));
  const sandbox: Sandbox = {
    ...plain,
    createContext: (options) => remoteContext(remote, { to: "createContext" }, [urls.offer(options)], options),
    getContext: (id, options) => remoteContext(remote, { to: "getContext" }, [id, options], options),
    files(workspace = DEFAULT_WORKSPACE) {
      validate(workspaceSchema, workspace, "workspace");
      return forward(methods.files, (method, args) => send(remote, { to: "files", method, workspace }, args));
    },
    prefetch: (packages) => plain.prefetch(urls.offerPackages(packages)),
    sessions: { ...sessions, start: (request) => sessions.start(urls.offer(request)) },
    tools: toolDefinitions,
    callTool: (name, args, options) => callTool(sandbox, name, args, options),
    on: (event, listener) => listen(remote.connection, event, listener as (detail: unknown) => void),
    close,
    [asyncDispose]: () => warnOnFailure(close()),
  };
  return sandbox;
}

/** Not guarded: a subscription does not keep an abandoned sandbox from being collected. */
function listen(connection: Remote["connection"], event: string, listener: (detail: unknown) => void): () => void {
  validate(eventSchema, event, "event");
  validate(functionSchema(), listener, "listener");
  const subscription = new AbortController();
  const { signal } = subscription;
  const note = (detail: unknown) => signal.aborted || notify(listener, detail);
  connection.call({ to: "listen", event }, { signal, note }).catch(ignore);
  return () => subscription.abort();
}
