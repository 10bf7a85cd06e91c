import { type ComponentChildren, render } from "preact";
import type { Output, Session } from "sandtab";
import { htmlDocument, outputsToHtml } from "sandtab/render";
import { fileNameOf, stem } from "../notebook/names.js";
import { download } from "../transfer/download.js";
import { answeredForms, formatTime, resultOutput } from "./describe.js";

/** Saves one printable file with all that the numbers came from. One that is not the last word says so at its top. */
export function downloadReport(session: Session): void {
  const { filePath, status, outputs, updatedAt, supersededBy } = session;
  const mark = status !== "completed" ? " (unfinished)" : supersededBy ? " (superseded)" : "";
  const title = `${stem(filePath)} report${mark}`;
  const result = resultOutput(session);
  const parts = [
    ...(mark ? [markup(<Warning {...session} />)] : []),
    ...outputs,
    ...(result ? [markup(<h2>Result</h2>), result] : []),
    markup(
      <>
        <Answers {...session} />
        <p>
          Calculated by {filePath}
          {updatedAt && ` on ${formatTime(updatedAt)}`}.
        </p>
      </>,
    ),
  ];
  download(fileNameOf(title, "html"), htmlDocument(title, outputsToHtml(parts)));
}

/** Our own parts go in as outputs, and so get the same styles as the calculation's. */
function markup(content: ComponentChildren): Output {
  const container = document.createElement("div");
  render(content, container);
  return { output_type: "display_data", data: { "text/html": container.innerHTML }, metadata: {} };
}

function Warning(session: Session) {
  return (
    <p style="padding: 0.75em 1em; border: 2px solid #c2410c; border-radius: 6px">
      {session.status !== "completed" && (
        <>
          <strong>Unfinished.</strong> The calculation {whyUnfinished(session)}{" "}
        </>
      )}
      {session.supersededBy && (
        <>
          <strong>Superseded.</strong> A later session took over these answers, and may have changed them.
        </>
      )}
    </p>
  );
}

function whyUnfinished({ status, ui, error, wasLost }: Session): string {
  if (ui) return `was waiting at the form “${ui.title}”.`;
  if (wasLost) return "was interrupted.";
  if (error) return `failed with ${error.name}: ${error.message}`;
  return status === "running" ? "was still running." : "was cancelled.";
}

function Answers(session: Session) {
  if (session.inputs.length === 0) return null;
  return (
    <>
      <h2>Answers</h2>
      {answeredForms(session).map(({ title, answers }, step) => (
        <section key={step}>
          <h3>{title}</h3>
          <table>
            <tbody>
              {answers.map(({ label, text }, index) => (
                <tr key={index}>
                  <th style="text-align: start">{label}</th>
                  <td style="white-space: pre-wrap">{text}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      ))}
    </>
  );
}
