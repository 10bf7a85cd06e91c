// A notebook as its readers see it. Its outputs are the notebook's own, so charts and widgets are live.

import "./reading-view.css";
import { useComputed } from "@preact/signals";
import { CircleAlert, Code, Download, Ellipsis, Pencil, Play, Printer, Share2, Square, TriangleAlert } from "lucide";
import { useEffect } from "preact/hooks";
import type { Output } from "sandtab";
import { type CodeCell, reportCell } from "sandtab/notebook";
import { StillCode } from "../editor/still-code.js";
import { navigate } from "../navigation/route.js";
import { attempt } from "../notices/notices.js";
import { stepsOf } from "../stale/staleness.js";
import { downloadHtml } from "../transfer/export.js";
import { Banner, Button } from "../ui/controls.js";
import { Menu } from "../ui/menu.js";
import { Prose } from "../views/cell.js";
import { CellOutputs, CellStatus } from "../views/cell-output.js";
import type { CellProps } from "../views/cell-props.js";
import { QuestionForm } from "../views/cell-question.js";
import { useGradually } from "../views/gradually.js";
import { Page } from "../views/page.js";
import { showShareDialog } from "../views/share-dialog.js";
import { preparePrinting, printNotebook, readsCode } from "./printing.js";

/** How long a notebook must rest before its charts are drawn for paper. */
const REST_MS = 1500;

type Props = Pick<CellProps, "notebook">;

export function ReadingView({ notebook }: Props) {
  const code = readsCode.value;
  return (
    <Page
      title={notebook.entry.value.name}
      actions={<Actions notebook={notebook} />}
      banners={<Warnings notebook={notebook} />}
    >
      <Report key={code} notebook={notebook} />
      <KeepReadyToPrint notebook={notebook} />
    </Page>
  );
}

function Actions({ notebook }: Props) {
  const { cells, runner, id } = notebook;
  const hasCode = cells.all.value.some((cell) => cell.type.value === "code" && cell.source.value.trim() !== "");
  const code = readsCode.value;
  const toggleCode = () => {
    readsCode.value = !code;
  };
  return (
    <>
      {hasCode && (
        <Button
          look="collapsing"
          {...(notebook.isRunning.value ? { icon: Square, label: "Stop" } : { icon: Play, label: "Run all" })}
          // The second click of a double click would undo the first.
          onClick={({ detail }) =>
            detail > 1 || attempt(() => (notebook.isRunning.value ? notebook.stop() : runner.run(cells.all.value)))
          }
        />
      )}
      <Button look="collapsing" icon={Pencil} label="Edit" action={() => navigate({ view: "notebook", id })} />
      <Button look="collapsing" icon={Share2} label="Share" action={() => showShareDialog(notebook)} />
      <Menu
        look="icon"
        icon={Ellipsis}
        label="More for this report"
        groups={[
          [{ label: code ? "Hide code" : "Show code", icon: Code, disabled: !hasCode, action: toggleCode }],
          [
            { label: "Download as HTML", icon: Download, action: () => downloadHtml(notebook, { code }) },
            { label: "Print", icon: Printer, keys: "Ctrl+P", action: () => printNotebook(notebook) },
          ],
        ]}
      />
    </>
  );
}

/** A reader sees neither the cells' marks nor the cells that are left out. */
function Warnings({ notebook: { cells, runner, autosave } }: Props) {
  if (runner.isBusy.value) return null;
  const error = cells.all.value.flatMap((cell) => cell.outputs.value).find((it) => it.output_type === "error");
  const isStale = [...stepsOf(cells).values()].some(({ reason }) => reason);
  return (
    <>
      {autosave.failure.value && (
        <Banner tone="error" icon={CircleAlert}>
          <strong>The latest results are not saved.</strong> {autosave.failure.value}
        </Banner>
      )}
      {error && (
        <Banner tone="error" icon={CircleAlert}>
          <strong>A cell failed.</strong> {`${error.ename}: ${error.evalue}`.slice(0, 200)}
        </Banner>
      )}
      {isStale && (
        <Banner tone="warning" icon={TriangleAlert}>
          <strong>Some results are out of date.</strong> The code has changed since they were made.
        </Banner>
      )}
    </>
  );
}

function Report({ notebook }: Props) {
  const parts = useGradually(notebook.cells.all.value, (cell) => (
    <Part key={cell.id} cell={cell} notebook={notebook} />
  ));
  return <article class="reading">{parts}</article>;
}

function Part({ cell, notebook }: CellProps) {
  const options = { code: readsCode.peek() };
  const source = useComputed(() => reportCell(cell.data.value, options)?.source).value;
  if (cell.type.value === "markdown") return source ? <Prose cell={cell} notebook={notebook} /> : null;
  const sift = (outputs: readonly Output[]) =>
    (reportCell({ ...(cell.data.value as CodeCell), outputs: [...outputs] }, options) as CodeCell | undefined)
      ?.outputs ?? [];
  const isRunning = cell.phase.value === "running";
  return (
    <section>
      {source && (
        <div class="cell-source">
          <StillCode value={source} language={cell.type.value === "code" ? notebook.language : "plaintext"} />
        </div>
      )}
      {cell.type.value === "code" && <CellOutputs cell={cell} notebook={notebook} sift={sift} />}
      {isRunning && notebook.runner.questions.showsField.value && <QuestionForm cell={cell} notebook={notebook} />}
      {isRunning && <CellStatus cell={cell} notebook={notebook} />}
    </section>
  );
}

/** The browser's own Print waits for nothing, and a chart takes a moment to become a picture. */
function KeepReadyToPrint({ notebook }: Props) {
  const shown = [readsCode.value, notebook.runner.isBusy.value, notebook.cells.all.value.map((it) => it.data.value)];
  useEffect(() => {
    if (notebook.runner.isBusy.peek()) return;
    const timer = setTimeout(() => attempt(() => preparePrinting(notebook)), REST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return null;
}
