import { computed, signal } from "@preact/signals";
import {
  ArrowDown,
  ArrowUp,
  CaseSensitive,
  type IconNode,
  Regex,
  Replace,
  SquareTerminal,
  Undo2,
  WholeWord,
  X,
} from "lucide";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { caretOf } from "../editor/caret.js";
import type { CellList } from "../notebook/cell-list.js";
import { notify } from "../notices/notices.js";
import { isTouchOnly } from "../settings/settings.js";
import { Button } from "../ui/controls.js";
import { count } from "../ui/format.js";
import { MatchMarker } from "./marker.js";
import { commandKeyOf, isReplacing, opening, queryText } from "./opening.js";
import { MOST_MATCHES, Search, textOf } from "./search.js";
import { endsInTime } from "./trial.js";
import "./controls.css";

const options = signal({ matchesCase: false, isWholeWord: false, isRegex: false, inOutputs: false });
const query = computed(() => ({ text: queryText.value, ...options.value }));
const replacement = signal("");
/** One for each notebook, so that a replacement can be undone after Find was closed. */
const searches = new WeakMap<CellList, Search>();

const OPTIONS: [keyof typeof options.value, string, IconNode][] = [
  ["matchesCase", "Match case", CaseSensitive],
  ["isWholeWord", "Whole word", WholeWord],
  ["isRegex", "Regular expression", Regex],
  ["inOutputs", "Search outputs too", SquareTerminal],
];

export function FindControls({ cells, field }: { cells: CellList; field: RefObject<HTMLInputElement | null> }) {
  const search = searches.get(cells) ?? new Search(cells, query);
  searches.set(cells, search);
  const marker = useMemo(() => new MatchMarker(search, cells), []);
  const replaceField = useRef<HTMLInputElement>(null);
  const { length } = search.matches.value;

  useLayoutEffect(() => search.startAt(opening.value?.cell, opening.value?.offset), [opening.value]);
  // Not when the matches change, or typing in a cell would scroll the page away from it.
  useLayoutEffect(() => void marker.showCurrent(), [search.pattern.value]);
  useLayoutEffect(() => {
    const [pattern, controller] = [search.untried.value, new AbortController()];
    if (!pattern) return;
    const texts = Array.from(search.texts(), ({ text }) => text);
    endsInTime(pattern, texts, controller.signal).then((hasEnded) => {
      search.trial.value = { pattern, hasEnded };
    });
    return () => controller.abort();
  }, [search.untried.value]);
  useLayoutEffect(() => marker.start(), []);

  function andShow(action: () => void) {
    action();
    marker.showCurrent();
  }
  const step = (by: 1 | -1) => andShow(() => search.step(by));
  const replace = () => andShow(() => search.replaceCurrent(replacement.value));

  function replaceAll() {
    const done = search.replaceAll(replacement.value);
    if (done.matches === 0) return;
    const made = search.replacements.value.at(-1);
    const text = `Replaced ${count(done.matches, "occurrence")} in ${count(done.cells, "cell")}.`;
    notify({ text, action: { label: "Undo", run: () => undo(made) } });
  }

  function undo(made = search.replacements.value.at(-1)) {
    const left = search.undo(made);
    if (left > 0) notify({ text: `Not undone in ${count(left, "cell")} that you have edited since.` });
  }

  /** Leaves the caret at the current match. */
  function close() {
    const match = search.current.value;
    marker.stop();
    opening.value = undefined;
    if (match?.part !== "source" || isTouchOnly.value) cells.focus(match?.cell ?? cells.selected.value);
    else cells.focus(match.cell, { on: "editor", caret: caretOf(match.start, textOf(match.cell)) });
  }

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const target = event.target as Element;
      const isEnter = event.key === "Enter" && !event.isComposing;
      if (commandKeyOf(event) === "g" || (isEnter && target === field.current)) step(event.shiftKey ? -1 : 1);
      else if (isEnter && target === replaceField.current) (event.ctrlKey || event.metaKey ? replaceAll : replace)();
      else if (event.key === "Tab" && !event.shiftKey && target === field.current && isReplacing.value) {
        replaceField.current?.select();
        replaceField.current?.focus();
      } else if (event.key === "Escape" && !event.isComposing && target.closest(".find")) close();
      else return;
      event.preventDefault();
      event.stopPropagation();
    }
    addEventListener("keydown", onKeyDown, true);
    return () => removeEventListener("keydown", onKeyDown, true);
  }, []);

  const total = `${length.toLocaleString("en")}${length === MOST_MATCHES ? "+" : ""}`;
  const status = length > 0 ? `${search.index.value + 1} of ${total}` : "No matches";
  return (
    <>
      <span class="find-count" role="status">
        {search.pattern.value && status}
      </span>
      <Button
        look="icon"
        icon={ArrowUp}
        label="Previous match"
        keys="Shift+Enter"
        disabled={!length}
        action={() => step(-1)}
      />
      <Button look="icon" icon={ArrowDown} label="Next match" keys="Enter" disabled={!length} action={() => step(1)} />
      <div class="find-options">
        {OPTIONS.map(([name, label, icon]) => (
          <Button
            key={name}
            look="icon"
            icon={icon}
            label={label}
            aria-pressed={options.value[name]}
            action={() => {
              options.value = { ...options.value, [name]: !options.value[name] };
            }}
          />
        ))}
        <Button
          look="icon"
          icon={Replace}
          label="Show Replace"
          keys="Ctrl+H"
          aria-pressed={isReplacing.value}
          action={() => {
            isReplacing.value = !isReplacing.value;
          }}
        />
      </div>
      <Button look="icon" icon={X} label="Close Find" keys="Esc" action={close} />
      {isReplacing.value && (
        <div class="find-replace">
          <input
            ref={replaceField}
            aria-label="Replace with"
            placeholder={options.value.isRegex ? "Replace with ($1 is the first group)" : "Replace with"}
            autocapitalize="off"
            spellcheck={false}
            value={replacement.value}
            onInput={(event) => {
              replacement.value = event.currentTarget.value;
            }}
          />
          <Button look="outline" label="Replace" keys="Enter" action={replace} />
          <Button
            look="outline"
            label="Replace all"
            keys="Ctrl+Enter"
            onClick={({ detail }) => detail > 1 || replaceAll()}
          />
          <Button
            look="icon"
            icon={Undo2}
            label="Undo replace"
            disabled={search.replacements.value.length === 0}
            action={() => undo()}
          />
        </div>
      )}
      {search.problem.value && (
        <p class="problem" role="alert">
          {search.problem.value}
        </p>
      )}
    </>
  );
}
