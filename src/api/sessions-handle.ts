import * as z from "zod/mini";
import type { Guard } from "../async/guard.js";
import { packagesSchema } from "../context/options.js";
import { DEFAULT_WORKSPACE, nameSchema, workspaceSchema } from "../protocol/arguments.js";
import type { Session, Sessions } from "../protocol/sessions.js";
import { validate } from "../protocol/validate.js";
import type { SessionManager } from "../sessions/manager.js";
import type { SessionRecord } from "../storage/records.js";

const answersSchema = z.record(z.string(), z.unknown());

const requestSchema = z.strictObject({
  filePath: z.string(),
  funcName: z._default(z.string().check(z.minLength(1)), "main"),
  params: z._default(z.record(z.string(), z.optional(z.json())), {}),
  sessionId: z._default(nameSchema, () => `ses-${crypto.randomUUID()}`),
  workspace: z._default(workspaceSchema, DEFAULT_WORKSPACE),
  packages: z._default(packagesSchema, []),
  inputs: z._default(z.array(answersSchema), []),
});

export function sessionsHandle(manager: SessionManager, guard: Guard): Sessions {
  const id = (sessionId: string) => validate(z.string(), sessionId, "sessionId");
  const one = (work: () => Promise<SessionRecord>) => guard(async () => view(await work()));
  return {
    start: (request) => one(() => manager.start(validate(requestSchema, request, "request"))),
    resume: (sessionId, userInput) =>
      one(() => manager.resume(id(sessionId), validate(answersSchema, userInput, "userInput"))),
    cancel: (sessionId) => one(() => manager.cancel(id(sessionId))),
    get: (sessionId) => one(() => manager.get(id(sessionId))),
    list: () => guard(async () => (await manager.list()).map(view)),
    // Every start reads its files into a new worker, so there is no copy that could be stale.
    invalidateCache: (filePath) => guard(() => void (filePath === undefined || manager.checkPath(filePath))),
  };
}

function view({
  contextId: _contextId,
  language: _language,
  updatedAt: _updatedAt,
  ...session
}: SessionRecord): Session {
  return session;
}
