import { useComputed } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Output } from "sandtab";
import { OutputArea } from "sandtab/render";
import { withoutPrompt } from "../../outputs/answers.js";
import { languages } from "../../protocol/languages.js";
import { linkedCell } from "../notebook/traceback-links.js";
import { notify } from "../notices/notices.js";
import { progress } from "../sandbox/sandbox.js";
import { RunMarks } from "../stale/run-marks.js";
import { viewerButton } from "../table/open.js";
import { Button, Dot, Progress, useNow } from "../ui/controls.js";
import { formatDuration } from "../ui/format.js";
import { useWorkspaceLinks } from "./cell-links.js";
import type { CellProps } from "./cell-props.js";
import { ScrollBox } from "./cell-scroll-box.js";
import { useWidgetOptions } from "./cell-widgets.js";

/** `sift` chooses what is shown of the outputs. */
export function CellOutputs({ cell, notebook, sift }: CellProps & { sift?(outputs: readonly Output[]): Output[] }) {
  const element = useRef<HTMLDivElement>(null);
  const area = useRef<OutputArea>(null);
  const outputs = useComputed(() => {
    // The prompt of an open question stands beside its field instead.
    const question = cell.phase.value === "running" ? notebook.runner.questions.current.value : undefined;
    const all = withoutPrompt(cell.liveOutputs.value ?? cell.outputs.value, question?.prompt ?? "");
    return sift?.(all) ?? all;
  }).value;
  const { options, version } = useWorkspaceLinks({ cell, notebook });
  const widgets = useWidgetOptions({ cell, notebook }, outputs);

  function onTracebackLine(count: number, line: number) {
    notebook.runner.outputs.flush();
    const target = linkedCell(cell, count, notebook.cells.all.value);
    if (target) notebook.cells.focus(target, { on: "editor", caret: { line } });
    else notify({ text: "That code is in no cell of this notebook." });
  }

  useLayoutEffect(() => {
    const footerOf = (output: Output) => viewerButton(notebook, output);
    area.current = new OutputArea(element.current as HTMLElement, {
      ...options,
      ...widgets,
      onTracebackLine,
      footerOf,
    });
    area.current.set([]);
  }, [version, widgets?.context]);

  useLayoutEffect(() => widgets && area.current?.update(outputs), [outputs, version, !widgets, widgets?.context]);

  const isHidden = cell.hidesOutputs.value && outputs.length > 0;
  return (
    <>
      <ScrollBox>
        <div ref={element} class="cell-outputs" hidden={isHidden} />
      </ScrollBox>
      {isHidden && (
        <div class="output-note">
          <Button label="Show output" keys="O" action={() => cell.setOutputsHidden(false)} />
        </div>
      )}
      {cell.isOutputFull.value && (
        <p class="output-note" role="status">
          This is as much output as a run can show. The cell is still running, and the last that it prints will follow
          when it ends.
        </p>
      )}
    </>
  );
}

export function CellStatus({ cell, notebook }: CellProps) {
  const [phase, count, durationMs] = [cell.phase.value, cell.executionCount.value, cell.durationMs.value];
  return (
    <div class="cell-status">
      {phase === "running" && <Running notebook={notebook} />}
      {phase === "idle" && <RunMarks cell={cell} notebook={notebook} />}
      {phase === "queued" && "Waiting its turn"}
      {phase === "idle" && cell.notes.value.unfinished === true && "This run has not finished"}
      {phase === "idle" &&
        count !== null &&
        `[${count}]${durationMs === undefined ? "" : ` ${formatDuration(durationMs)}`}`}
    </div>
  );
}

function Running({ notebook }: Pick<CellProps, "notebook">) {
  const startedAt = useMemo(Date.now, []);
  const seconds = Math.floor((useNow(1000) - startedAt) / 1000);
  const download = progress.value;
  if (download && (download.contextId ?? notebook.entry.value.contextId) === notebook.entry.value.contextId) {
    return <Progress {...download} />;
  }
  const isStarting = notebook.isStarting.value || notebook.contextInfo.value?.state === "starting";
  const activity = isStarting ? `Starting ${languages[notebook.language].label}` : "Running";
  return (
    <>
      <Dot tone="busy" />
      {notebook.runner.questions.current.value
        ? "Waiting for your answer"
        : `${activity}${seconds > 0 ? ` · ${seconds} s` : ""}`}
    </>
  );
}
