import { signal, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { Play, Square } from "lucide";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { renderMarkdown } from "sandtab/render";
import { caretAtPoint, caretOf } from "../editor/caret.js";
import { Editor } from "../editor/editor.js";
import { useLineNumbers } from "../editor/line-numbers.js";
import { monaco } from "../editor/load.js";
import { StillCode } from "../editor/still-code.js";
import type { CellModel } from "../notebook/cell.js";
import { commands, keysLabel } from "../notebook/commands.js";
import { obeyKey } from "../notebook/keys.js";
import { attachPasted, imagesIn, pasteImages } from "../notebook/pasted-images.js";
import { attempt } from "../notices/notices.js";
import { FoldControls } from "../outline/fold-controls.js";
import { HiddenCode } from "../report/hidden-code.js";
import { isTouchOnly } from "../settings/settings.js";
import { Button } from "../ui/controls.js";
import { useWorkspaceLinks } from "./cell-links.js";
import { CellOutputs, CellStatus } from "./cell-output.js";
import type { CellProps } from "./cell-props.js";
import { QuestionForm } from "./cell-question.js";
import { CellTools } from "./cell-tools.js";

const TYPE_LABELS = { code: "Code cell", markdown: "Markdown cell", raw: "Raw cell" };

/** Only this cell and the selected one have a live editor: the first press of the mouse must already find one. */
const underMouse = signal<CellModel>();

/** An editor is costly to make, so a cell that the selection only passes through gets none. */
const REST_MS = 150;

export function CellView({ cell, notebook }: CellProps) {
  const element = useRef<HTMLDivElement>(null);
  const isSelected = useComputed(() => notebook.cells.selected.value === cell).value;
  const isMarked = useComputed(() => notebook.cells.marked.value.has(cell)).value;
  const type = cell.type.value;
  const focus = cell.focusRequest.value;
  const { current, questions } = notebook.runner;
  const isAsking = useComputed(() => current.value === cell && questions.showsField.value).value;
  const showsProse = useComputed(
    () => cell.type.value === "markdown" && !cell.isEditing.value && cell.source.value.trim() !== "",
  ).value;
  const isFolded = useComputed(() => cell.hidesCode.value && !cell.isEditing.value).value;
  const Input = showsProse ? Prose : isFolded ? HiddenCode : Source;

  useLayoutEffect(() => {
    if (focus?.on !== "cell") return;
    element.current?.focus({ preventScroll: true });
    element.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
    cell.focusRequest.value = undefined;
  }, [focus]);

  function onKeyDown(event: KeyboardEvent) {
    const inEditor = (event.target as Element).closest(".editor") !== null;
    if (inEditor || event.target === element.current) obeyKey(event, cell, notebook, inEditor);
  }

  /** Shift and a click stretch the selection, except within the selected cell, where they select text. */
  function onMouseDown(event: MouseEvent) {
    const { cells } = notebook;
    if (event.shiftKey && !isSelected) {
      event.preventDefault();
      event.stopPropagation();
      cells.extendTo(cell);
    } else if (isSelected && !(event.target as Element).closest(".cell-tools")) cells.select(cell);
  }

  function onFocusIn({ target }: FocusEvent) {
    if (notebook.cells.selected.value !== cell || (target as Element).closest(".editor")) notebook.cells.select(cell);
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls, and a cell is mostly content
    <div
      ref={element}
      class={`cell ${type} ${isSelected ? "selected" : ""} ${isMarked ? "marked" : ""}`}
      data-cell-id={cell.id}
      role="group"
      aria-label={TYPE_LABELS[type]}
      aria-busy={cell.phase.value !== "idle"}
      tabIndex={isSelected ? 0 : -1}
      onKeyDown={onKeyDown}
      onMouseDownCapture={onMouseDown}
      onFocusIn={onFocusIn}
    >
      <Input cell={cell} notebook={notebook} />
      {showsProse && <FoldControls cell={cell} notebook={notebook} isSelected={isSelected} />}
      {type === "code" && <RunButton cell={cell} notebook={notebook} isSelected={isSelected} />}
      {isSelected && <CellTools cell={cell} notebook={notebook} />}
      {type === "code" && (
        <>
          <CellOutputs cell={cell} notebook={notebook} />
          {isAsking && <QuestionForm cell={cell} notebook={notebook} />}
          <CellStatus cell={cell} notebook={notebook} />
        </>
      )}
    </div>
  );
}

function RunButton({ cell, notebook, isSelected }: CellProps & { isSelected: boolean }) {
  const phase = cell.phase.value;
  const isIdle = phase === "idle";
  return (
    <div class="cell-run">
      <Button
        look="icon"
        tabIndex={isSelected ? 0 : -1}
        icon={isIdle ? Play : Square}
        label={isIdle ? "Run cell" : "Stop cell"}
        keys={phase === "queued" ? undefined : keysLabel(isIdle ? commands.run : commands.stop)}
        onClick={({ detail }) => {
          // The second click of a double click would undo the first.
          if (detail > 1) return;
          if (isIdle) notebook.runner.run([cell]);
          else notebook.runner.stopCell(cell);
        }}
      />
    </div>
  );
}

function Source({ cell, notebook }: CellProps) {
  const { cells } = notebook;
  const type = cell.type.value;
  const language = { code: notebook.language, markdown: "markdown", raw: "plaintext" }[type];
  const selection = useComputed(() => cells.selected.value === cell);
  const hasRested = useSignal(false);
  useSignalEffect(() => {
    if (!selection.value) return;
    const timer = setTimeout(() => (hasRested.value = true), REST_MS);
    return () => {
      clearTimeout(timer);
      hasRested.value = false;
    };
  });
  const isLive = useComputed(() => {
    const isSelected = selection.value;
    // A finger that lands on Monaco cannot scroll the page, so there it waits until it is asked for.
    if (isTouchOnly.value) return isSelected && cell.isEditing.value;
    const isWanted = hasRested.value || cell.focusRequest.value?.on === "editor";
    return (isSelected && isWanted) || (underMouse.value === cell && monaco.value !== undefined);
  }).value;
  const focus = cell.focusRequest.value;
  const lineNumbers = useLineNumbers(type === "code" ? cell.source.value : undefined);

  useEffect(() => {
    // Or an empty Markdown cell would turn to prose at its first character.
    if (isLive && cell.source.peek().trim() === "") cell.isEditing.value = true;
  }, [isLive]);

  function onLeave(step: 1 | -1) {
    const next = cells.neighbour(cell, step);
    const line = step === 1 ? 1 : Number.POSITIVE_INFINITY;
    cells.focus(next, next?.type.value === "markdown" ? { on: "cell" } : { on: "editor", caret: { line } });
  }

  function onPaste(event: ClipboardEvent) {
    const images = type === "markdown" ? imagesIn(event.clipboardData) : [];
    if (images.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(async () => {
      const end = await pasteImages(cell, images);
      cells.focus(cell, { on: "editor", caret: caretOf(end, cell.source.value) });
    });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Enter on the cell does the same
    <div
      class="cell-source"
      {...lineNumbers}
      onPasteCapture={onPaste}
      onFocusIn={() => (hasRested.value = true)}
      onPointerMove={({ pointerType, buttons }) => {
        if (pointerType === "mouse" && buttons === 0) underMouse.value = cell;
      }}
      onMouseDown={(event) => {
        if (isLive) return;
        event.preventDefault();
        const caret = caretAtPoint(event.currentTarget, cell.source.value, event.clientX, event.clientY);
        cells.focus(cell, { on: "editor", caret });
      }}
    >
      {isLive ? (
        <Editor
          owner={cell}
          fit="text"
          label={`${TYPE_LABELS[type]} editor. Escape leaves it`}
          language={language}
          value={cell.source.value}
          onChange={(source) => {
            cell.setSource(source);
            attachPasted(cell);
          }}
          hooks={{
            onLeave,
            ...(type === "code" && { complete: notebook.complete.bind(notebook), help: notebook.help.bind(notebook) }),
          }}
          focus={focus?.on === "editor" ? focus : undefined}
          onFocused={() => {
            hasRested.value = true;
            cell.focusRequest.value = undefined;
          }}
        />
      ) : (
        <StillCode value={cell.source.value} language={language} />
      )}
    </div>
  );
}

export function Prose({ cell, notebook }: CellProps) {
  const element = useRef<HTMLDivElement>(null);
  const source = cell.source.value;
  const { options, version } = useWorkspaceLinks({ cell, notebook });
  useLayoutEffect(() => void renderMarkdown(source, element.current as HTMLElement, options), [source, version]);
  // biome-ignore lint/a11y/noStaticElementInteractions: Enter on the cell does the same
  return <div ref={element} class="prose" onDblClick={() => notebook.cells.focus(cell, { on: "editor" })} />;
}
