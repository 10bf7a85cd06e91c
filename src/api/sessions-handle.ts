import * as z from "zod/mini";
import type { Guard } from "../async/guard.js";
import { packagesSchema } from "../context/options.js";
import { DEFAULT_WORKSPACE, nameSchema, workspaceSchema } from "../protocol/arguments.js";
import type { Sessions } from "../protocol/sessions.js";
import { validate } from "../protocol/validate.js";
import type { SessionManager } from "../sessions/manager.js";
import type { Core } from "./core.js";

const answersSchema = z.record(z.string(), z.unknown());

const requestSchema = z.strictObject({
  filePath: z.string(),
  funcName: z._default(z.string().check(z.minLength(1)), "main"),
  params: z._default(z.record(z.string(), z.optional(z.json())), {}),
  sessionId: z._default(nameSchema, () => `ses-${crypto.randomUUID()}`),
  workspace: z._default(workspaceSchema, DEFAULT_WORKSPACE),
  packages: z._default(packagesSchema, []),
  inputs: z._default(z.array(answersSchema), []),
  revise: z.optional(z.strictObject({ sessionId: z.string(), step: z.optional(z.int().check(z.nonnegative())) })),
});

export function sessionsHandle(core: Core, guard: Guard): Sessions {
  const id = (sessionId: string) => validate(z.string(), sessionId, "sessionId");
  /** The arguments are read before the sessions' code is awaited, so a caller may change its objects at once. */
  const call = <A, T>(read: () => A, work: (manager: SessionManager, args: A) => T | Promise<T>) =>
    guard(async () => {
      const args = read();
      return work(await core.sessions(), args);
    });
  const byId = <T>(sessionId: string, work: (manager: SessionManager) => Promise<T>) => call(() => id(sessionId), work);
  return {
    start: (request) =>
      call(
        () => validate(requestSchema, request, "request"),
        (manager, checked) => manager.start(checked),
      ),
    resume: (sessionId, userInput) =>
      call(
        () => [id(sessionId), validate(answersSchema, userInput, "userInput")] as const,
        (manager, checked) => manager.resume(...checked),
      ),
    cancel: (sessionId) => byId(sessionId, (manager) => manager.cancel(sessionId)),
    delete: (sessionId) => byId(sessionId, (manager) => manager.delete(sessionId)),
    get: (sessionId) => byId(sessionId, (manager) => manager.get(sessionId)),
    list: () => guard(() => core.listSessions()),
    // Every start reads its files into a new worker, so there is no copy that could be stale.
    invalidateCache: (filePath) =>
      guard(async () => void (filePath === undefined || (await core.sessions()).checkPath(filePath))),
  };
}
