import { signal } from "@preact/signals";
import type { Session, UIWindow } from "sandtab";
import { navigate, route } from "../navigation/route.js";
import { hasCode, sandbox } from "../sandbox/sandbox.js";
import { coalesce } from "../storage/coalesce.js";

type Answers = Record<string, unknown>;

export const sessions = signal<Session[]>([]);
/** Sessions that were asked for and may not be listed yet, with their files. */
export const starting = signal<ReadonlyMap<string, string>>(new Map());
/** For a session that is paused at an answer under revision: that answer, and those that followed it. */
const revisions = new Map<string, Answers[]>();

/** The forms that this tab has seen each session show, by step. A session itself keeps only the answers. */
const forms = new Map<string, (UIWindow | null)[]>();

export function formAt({ sessionId }: Session, step: number): UIWindow | undefined {
  return forms.get(sessionId)?.[step] ?? undefined;
}

function noteForm({ sessionId, inputs, ui }: Session): void {
  forms.set(sessionId, Object.assign(forms.get(sessionId) ?? [], { [inputs.length]: ui }));
}

export const refreshSessions = coalesce(async () => {
  sessions.value = await sandbox.sessions.list();
});

export function watchSessions(): Promise<void> {
  sandbox.on("session", refreshSessions);
  return refreshSessions();
}

export async function startSession(
  { workspace, filePath }: Pick<Session, "workspace" | "filePath">,
  inputs: Answers[] = [],
  sessionId: string = crypto.randomUUID(),
): Promise<void> {
  starting.value = new Map(starting.value).set(sessionId, filePath);
  navigate({ view: "session", id: sessionId });
  try {
    await sandbox.sessions.start({ sessionId, workspace, filePath, inputs });
  } catch (error) {
    // Or the page would say that the session was cleared, though it never began.
    if (route.value.view === "session" && route.value.id === sessionId) {
      navigate({ view: "file", workspace, path: filePath }, { replace: true });
    }
    throw error;
  } finally {
    await refreshSessions();
    starting.value = new Map([...starting.value].filter(([id]) => id !== sessionId));
  }
}

/** Runs the calculation again up to the form `step`, which then shows its earlier answers. */
export async function reviseSession(session: Session, step: number): Promise<void> {
  const sessionId = crypto.randomUUID();
  revisions.set(sessionId, session.inputs.slice(step));
  forms.set(sessionId, forms.get(session.sessionId)?.slice(0, step) ?? []);
  await startSession(session, session.inputs.slice(0, step), sessionId);
  if (session.status === "waiting_input") await cancelSession(session);
}

export function answersUnderRevision({ sessionId }: Session): Answers | undefined {
  return revisions.get(sessionId)?.[0];
}

/** After a revised answer, the later ones are given again for as long as they fit their forms. */
export async function answerSession(waiting: Session, answers: Answers): Promise<void> {
  const { sessionId } = waiting;
  const resume = (from: Session, given: Answers) => {
    noteForm(from);
    return sandbox.sessions.resume(sessionId, given);
  };
  try {
    let session = await resume(waiting, answers);
    const later = revisions.get(sessionId)?.slice(1) ?? [];
    revisions.delete(sessionId);
    for (const earlier of later) {
      const names = new Set(session.ui?.fields.map((field) => field.name));
      if (session.status !== "waiting_input" || !Object.keys(earlier).every((name) => names.has(name))) break;
      try {
        session = await resume(session, earlier);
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
