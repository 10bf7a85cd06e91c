// The part of Find that is always loaded: its keys and its field, which must be there for what is typed straight after.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { NotebookDocument } from "../notebook/document.js";
import { lazy } from "../ui/lazy.js";
import { commandKeyOf, openFind, opening, queryText } from "./opening.js";

const FindControls = lazy(async () => (await import("./controls.js")).FindControls);

export function Find({ notebook }: { notebook: NotebookDocument }) {
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    // It takes the keys before an editor does, whose own Find knows one cell.
    function onKeyDown(event: KeyboardEvent) {
      const key = commandKeyOf(event);
      if ((key !== "f" && key !== "h") || event.shiftKey || document.querySelector("dialog[open]")) return;
      // Pressed again, it is the browser's.
      const input = field.current;
      if (
        key === "f" &&
        event.target === input &&
        input?.selectionStart === 0 &&
        input.selectionEnd === input.value.length
      )
        return;
      event.preventDefault();
      event.stopPropagation();
      openFind(notebook.cells.selected.value, key === "h");
    }
    addEventListener("keydown", onKeyDown, true);
    return () => {
      removeEventListener("keydown", onKeyDown, true);
      opening.value = undefined;
    };
  }, []);

  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, [opening.value]);

  if (!opening.value) return null;
  return (
    <search class="find copyable" aria-label="Find in the notebook">
      <input
        ref={field}
        aria-label="Find"
        placeholder="Find"
        autocapitalize="off"
        spellcheck={false}
        value={queryText.value}
        onInput={(event) => {
          queryText.value = event.currentTarget.value;
        }}
      />
      <FindControls cells={notebook.cells} field={field} />
    </search>
  );
}
