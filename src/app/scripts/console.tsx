import { Square, X } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { OutputArea } from "sandtab/render";
import { withoutPrompt } from "../../outputs/answers.js";
import { baseName } from "../notebook/names.js";
import { contexts, progress } from "../sandbox/sandbox.js";
import { Button, Dot, Progress } from "../ui/controls.js";
import "./console.css";
import { closeConsole, showLine } from "./current.js";
import type { ScriptRun } from "./script-run.js";

/** How near its end the console must be scrolled to follow new output. */
const NEAR_PIXELS = 40;

export function Console({ run }: { run: ScriptRun }) {
  const id = run.context.value?.id;
  const isWorking = run.isBusy.value || contexts.value.some((it) => it.id === id && it.hasWork);
  const download = run.isBusy.value && progress.value;
  const status = run.questions.current.value ? "Waiting for your answer" : run.status.value;
  return (
    <section class="console" aria-label="Console">
      <header>
        <h2>{baseName(run.script.path)}</h2>
        <span class="console-status" role="status">
          {isWorking && <Dot tone="busy" />}
          {download ? <Progress {...download} /> : status}
        </span>
        {/* Unlike `disabled`, this leaves the focus on the button once it has been pressed. */}
        <Button icon={Square} label="Stop" aria-disabled={!isWorking} action={() => run.stop()} />
        <Button look="icon" icon={X} label="Close the console" action={closeConsole} />
      </header>
      <Screen run={run} />
      <CommandLine run={run} />
    </section>
  );
}

function Screen({ run }: { run: ScriptRun }) {
  const element = useRef<HTMLDivElement>(null);
  const area = useRef<OutputArea>(null);
  const { workspace, path, language } = run.script;
  const context = run.context.value;
  const outputs = withoutPrompt(run.outputs.value, run.questions.current.value?.prompt ?? "");

  useLayoutEffect(() => {
    const content = element.current as HTMLElement;
    area.current = new OutputArea(content, {
      context,
      onTracebackFile: (file, line) => showLine(workspace, file, line),
      // A JavaScript script runs as its context's first cell.
      onTracebackLine:
        language === "python" ? undefined : (cell, line) => cell === 1 && showLine(workspace, path, line),
    });
    area.current.set([]);
    const scroller = content.parentElement as HTMLElement;
    let height = 0;
    const follower = new ResizeObserver(() => {
      // A game that is being played, or a run that is being stepped through, stays where it is.
      if (content.querySelector("[role=application]:focus, .sandtab-steps:focus-within")) return;
      if (scroller.scrollTop + scroller.clientHeight > height - NEAR_PIXELS) scroller.scrollTop = scroller.scrollHeight;
      height = scroller.scrollHeight;
    });
    follower.observe(content);
    return () => follower.disconnect();
  }, [context]);

  useLayoutEffect(() => area.current?.update(outputs), [outputs, context]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="console-screen" role="log" aria-label="Output" tabIndex={0}>
      <div ref={element} />
    </div>
  );
}

/** Answers `input()` while the script runs, and runs a line of code once it has ended. */
function CommandLine({ run }: { run: ScriptRun }) {
  const field = useRef<HTMLInputElement>(null);
  const { questions } = run;
  const question = questions.current.value;
  const isBusy = run.isBusy.value;

  useLayoutEffect(() => {
    if (question) field.current?.focus();
  }, [question]);

  function onSubmit(event: Event) {
    event.preventDefault();
    if (isBusy) return questions.enter();
    if (questions.draft.value.trim()) run.evaluate(questions.draft.value);
    questions.draft.value = "";
  }

  function onKeyDown(event: KeyboardEvent) {
    const { selectionStart, selectionEnd } = event.currentTarget as HTMLInputElement;
    if (!event.ctrlKey || !isBusy) return;
    if (event.key === "c" && selectionStart === selectionEnd) run.stop();
    else if (event.key === "d") questions.endInput();
    else return;
    event.preventDefault();
  }

  return (
    <form class="question" onSubmit={onSubmit}>
      <label>
        <span>{question ? question.prompt.trim() || "Input" : isBusy ? "Input" : run.prompt}</span>
        <input
          ref={field}
          {...(question?.secret ? { type: "password" } : { type: "text" })}
          aria-description={isBusy ? "Ctrl+C stops, and Ctrl+D ends the input" : "Runs a line of code"}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          enterKeyHint="send"
          value={questions.draft.value}
          onInput={({ currentTarget }) => {
            questions.draft.value = currentTarget.value;
          }}
          onKeyDown={onKeyDown}
        />
      </label>
    </form>
  );
}
