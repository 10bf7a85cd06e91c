import { signal } from "@preact/signals";
import type { Session } from "sandtab";
import { coalesce } from "./coalesce.js";
import { navigate } from "./route.js";
import { hasCode, sandbox } from "./sandbox.js";

type Answers = Record<string, unknown>;

export const sessions = signal<Session[]>([]);
/** Sessions that were asked for and may not be listed yet, with their files. */
export const starting = signal<ReadonlyMap<string, string>>(new Map());
/** For a session that is paused at an answer under revision: that answer, and those that followed it. */
const revisions = new Map<string, Answers[]>();

export const refreshSessions = coalesce(async () => {
  sessions.value = await sandbox.sessions.list();
});

export function watchSessions(): Promise<void> {
  sandbox.on("session", refreshSessions);
  return refreshSessions();
}

export async function startSession(
  { workspace, filePath }: Pick<Session, "workspace" | "filePath">,
  { inputs = [], later = [] }: { inputs?: Answers[]; later?: Answers[] } = {},
): Promise<void> {
  const sessionId = crypto.randomUUID();
  revisions.set(sessionId, later);
  starting.value = new Map(starting.value).set(sessionId, filePath);
  navigate({ view: "session", id: sessionId });
  try {
    await sandbox.sessions.start({ sessionId, workspace, filePath, inputs });
  } finally {
    await refreshSessions();
    starting.value = new Map([...starting.value].filter(([id]) => id !== sessionId));
  }
}

/** Runs the calculation again up to the form `step`, which then shows its earlier answers. */
export async function reviseSession(session: Session, step: number): Promise<void> {
  await startSession(session, { inputs: session.inputs.slice(0, step), later: session.inputs.slice(step) });
  if (session.status === "waiting_input") await cancelSession(session);
}

export function answersUnderRevision({ sessionId }: Session): Answers | undefined {
  return revisions.get(sessionId)?.[0];
}

/** After a revised answer, the later ones are given again for as long as they fit their forms. */
export async function answerSession({ sessionId }: Session, answers: Answers): Promise<void> {
  try {
    let session = await sandbox.sessions.resume(sessionId, answers);
    const later = revisions.get(sessionId)?.slice(1) ?? [];
    revisions.delete(sessionId);
    for (const earlier of later) {
      const names = new Set(session.ui?.fields.map((field) => field.name));
      if (session.status !== "waiting_input" || !Object.keys(earlier).every((name) => names.has(name))) break;
      try {
        session = await sandbox.sessions.resume(sessionId, earlier);
      } catch (error) {
        if (!hasCode(error, "INVALID_PARAMS")) throw error;
        break;
      }
    }
  } finally {
    await refreshSessions();
  }
}

export async function cancelSession({ sessionId }: Session): Promise<void> {
  await sandbox.sessions.cancel(sessionId);
  await refreshSessions();
}
