import { Ban, Download, FileCode, FileQuestion, Pencil, RotateCcw } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Session, UIWindow } from "sandtab";
import { OutputArea, renderForm } from "sandtab/render";
import { navigate } from "../navigation/route.js";
import { baseName } from "../notebook/names.js";
import { Facts } from "../panels/panel.js";
import { sessionStatuses } from "../panels/sessions.js";
import {
  answerSession,
  answersUnderRevision,
  cancelSession,
  formAt,
  reviseSession,
  sessions,
  starting,
  startSession,
} from "../sessions/sessions.js";
import { downloadReport } from "../transfer/export.js";
import { Button, Dot, Empty } from "../ui/controls.js";
import { Page } from "./page.js";

export function SessionView({ id }: { id: string }) {
  const session = sessions.value.find((it) => it.sessionId === id);
  const startingPath = starting.value.get(id);
  if (!session) {
    return (
      <Page title={startingPath ? baseName(startingPath) : "No such session"}>
        <Empty icon={startingPath ? FileCode : FileQuestion}>
          <p>
            {startingPath ? "Starting…" : "Sessions are cleared an hour after they end. Run its file to start another."}
          </p>
        </Empty>
      </Page>
    );
  }
  const { workspace, filePath, status, ui } = session;
  const isOver = status !== "running" && status !== "waiting_input";
  return (
    <Page
      title={baseName(filePath)}
      actions={
        <>
          <span class="state" role="status">
            <Dot tone={sessionStatuses[status].tone} />
            <span>{sessionStatuses[status].label}</span>
          </span>
          <Button
            look="collapsing"
            icon={FileCode}
            label="Source"
            action={() => navigate({ view: "file", workspace, path: filePath })}
          />
          {isOver ? (
            <Button look="collapsing" icon={RotateCcw} label="Start again" action={() => startSession(session)} />
          ) : (
            <Button look="collapsing" icon={Ban} label="Cancel" action={() => cancelSession(session)} />
          )}
          <Button
            look={status === "completed" ? "primary" : "outline"}
            icon={Download}
            label="Save report"
            action={() => downloadReport(session)}
          />
        </>
      }
    >
      <div class="session">
        <div>
          <Report session={session} />
          {ui && <Form key={session.uiSteps} session={session} ui={ui} />}
        </div>
        <Answers session={session} />
      </div>
    </Page>
  );
}

function Report({ session: { outputs, error, status } }: { session: Session }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => new OutputArea(element.current as HTMLElement).set(outputs), [outputs.length, status]);
  const isErrorShown = outputs.at(-1)?.output_type === "error";
  return (
    <>
      <div ref={element} class="report prose" />
      {error && !isErrorShown && (
        <pre class="problem" role="alert">
          {error.traceback || error.message}
        </pre>
      )}
    </>
  );
}

function Form({ session, ui }: { session: Session; ui: UIWindow }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const form = renderForm(ui, element.current as HTMLElement, {
      values: answersUnderRevision(session),
      onSubmit: (answers) => answerSession(session, answers),
    });
    form.querySelector<HTMLElement>("input, select, textarea, button")?.focus({ preventScroll: true });
    element.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return <div ref={element} class="card session-form" />;
}

function Answers({ session }: { session: Session }) {
  if (session.inputs.length === 0) return null;
  return (
    <section class="answers" aria-label="Your answers">
      <h2>Your answers</h2>
      {session.inputs.map((answers, step) => (
        <div key={step} class="card">
          <div class="card-head">
            <h3>{formAt(session, step)?.title ?? `Step ${step + 1}`}</h3>
            <Button
              icon={Pencil}
              label="Revise"
              aria-label={`Revise step ${step + 1}`}
              action={() => reviseSession(session, step)}
            />
          </div>
          <Facts of={describe(answers, formAt(session, step))} />
        </div>
      ))}
    </section>
  );
}

function describe(answers: Record<string, unknown>, form: UIWindow | undefined): Record<string, string> {
  const entries = Object.entries(answers).map(([name, answer]) => {
    const { label = name.replaceAll("_", " "), unit = "" } = form?.fields.find((field) => field.name === name) ?? {};
    const text = typeof answer === "boolean" ? (answer ? "yes" : "no") : [answer].flat().join(", ");
    return [label, text && `${text} ${unit}`];
  });
  return Object.fromEntries(entries);
}
