import { notify } from "../async/emitter.js";
import type { Guard } from "../async/guard.js";
import { ignore } from "../async/signals.js";
import type { Grants } from "../functions/grants.js";
import type { SandboxOptions } from "../protocol/api.js";
import type { Exchange } from "../protocol/link.js";
import type { Connection } from "./connection.js";
import type { OfferedUrls } from "./downloads.js";
import type { Request } from "./messages.js";
import { pack } from "./stand-ins.js";

/** What the handles of one remote sandbox share. */
export interface Remote {
  connection: Connection;
  guard: Guard;
  urls: OfferedUrls;
  grants: Grants;
  settings: Pick<SandboxOptions, "indexes" | "name" | "persist">;
}

/** A request, less the given fields. */
export type Address<Omitted extends string, R = Request> =
  R extends Record<Omitted, unknown> ? Omit<R, Omitted> : never;

/** No method takes more. Those that follow come from the likes of `paths.map(files.read)`. */
const MOST_ARGS = 2;

/** Sends a call as it was made. `never` lets the result stand for that of any method. */
export function send(remote: Remote, address: Address<"args">, args: unknown[], exchange?: Exchange): Promise<never> {
  return remote.guard(() => {
    const { signal, packed } = pack(args.slice(0, MOST_ARGS));
    return remote.connection.call<never>({ ...address, args: packed }, { ...exchange, signal });
  });
}

/** An object with each of the named methods. */
export function forward<M extends string>(
  names: readonly M[],
  call: (method: M, args: unknown[]) => Promise<never>,
): Record<M, (...args: unknown[]) => Promise<never>> {
  return Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => call(name, args)])) as never;
}

/** It is not guarded, so a subscription does not keep an abandoned sandbox from being collected. */
export function subscribe(connection: Connection, request: Request, listener: (note: never) => void): () => void {
  const subscription = new AbortController();
  const { signal } = subscription;
  const note = (value: unknown) => signal.aborted || notify(listener, value as never);
  connection.call(request, { signal, note }).catch(ignore);
  return () => subscription.abort();
}
