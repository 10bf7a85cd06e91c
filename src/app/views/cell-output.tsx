import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { OutputArea } from "sandtab/render";
import { progress } from "../sandbox/sandbox.js";
import { Button, Dot, useNow } from "../ui/controls.js";
import { formatDuration } from "../ui/format.js";
import { languages } from "../ui/languages.js";
import { Progress } from "../ui/progress.js";
import type { CellProps } from "./cell-props.js";

export function CellOutputs({ cell, notebook }: CellProps) {
  const element = useRef<HTMLDivElement>(null);
  const area = useRef<OutputArea>(null);
  const outputs = cell.liveOutputs.value ?? cell.outputs.value;

  useLayoutEffect(() => {
    area.current ??= new OutputArea(element.current as HTMLElement, {
      onTracebackLine: (run, line) => notebook.cells.focus(notebook.runner.cellOfRun(run), { on: "editor", line }),
    });
    area.current.update(outputs);
  }, [outputs]);

  return <div ref={element} class="cell-outputs" />;
}

/** Where input() and prompt() are answered. */
export function QuestionForm({ cell, notebook }: CellProps) {
  const input = useRef<HTMLInputElement>(null);
  const question = cell.question.value;

  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = "";
    input.current.focus();
  }, [question]);

  if (!question) return null;
  const answer = (text: string | null) => {
    notebook.cells.focus(cell);
    question.answer(text);
  };
  return (
    <form
      class="question"
      onSubmit={(event) => {
        event.preventDefault();
        answer(input.current?.value ?? "");
      }}
    >
      <label>
        <span>{question.prompt.trim() || "Input"}</span>
        <input ref={input} autocomplete="off" autocapitalize="off" spellcheck={false} />
      </label>
      <Button type="submit" look="primary" label="Send" />
      <Button label="End of input" action={() => answer(null)} />
    </form>
  );
}

export function CellStatus({ cell, notebook }: CellProps) {
  const [phase, count, durationMs] = [cell.phase.value, cell.executionCount.value, cell.durationMs.value];
  return (
    <div class="cell-status">
      {phase === "running" && <Running cell={cell} notebook={notebook} />}
      {phase === "queued" && "Waiting its turn"}
      {phase === "idle" &&
        count !== null &&
        `[${count}]${durationMs === undefined ? "" : ` ${formatDuration(durationMs)}`}`}
    </div>
  );
}

function Running({ cell, notebook }: CellProps) {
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
      {cell.question.value ? "Waiting for your answer" : `${activity}${seconds > 0 ? ` · ${seconds} s` : ""}`}
    </>
  );
}
