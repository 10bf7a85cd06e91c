import "./palette.css";
import { useSignal } from "@preact/signals";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { attempt } from "../notices/notices.js";
import { showDialog } from "../ui/dialog.js";
import type { MenuItem } from "../ui/menu.js";
import { paletteEntries } from "./entries.js";
import { search } from "./search.js";

/** Labels, the latest first. */
let recent: string[] = [];

export async function showPalette(query: string): Promise<void> {
  const recency = ({ label }: MenuItem) => (recent.includes(label) ? recent.indexOf(label) : recent.length);
  const entries = paletteEntries().sort((a, b) => recency(a) - recency(b));
  await showDialog("Commands", (close) => {
    function choose({ label, action }: MenuItem) {
      // Closing gives the focus back at once, so the command can move it, and the next key finds it there.
      close();
      recent = [label, ...recent.filter((other) => other !== label)].slice(0, 5);
      attempt(action);
    }
    return <Palette entries={entries} firstQuery={query} onChoose={choose} />;
  });
}

interface PaletteProps {
  entries: MenuItem[];
  firstQuery: string;
  onChoose(entry: MenuItem): void;
}

function Palette({ entries, firstQuery, onChoose }: PaletteProps) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const query = useSignal(firstQuery);
  const active = useSignal(0);
  const found = search(entries, query.value);

  useLayoutEffect(() => input.current?.setSelectionRange(firstQuery.length, firstQuery.length), []);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active.value}`)?.scrollIntoView({ block: "nearest" });
  }, [active.value, query.value]);

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    const entry = found[active.value];
    if (!entry) return;
    if (step === 0) onChoose(entry);
    else active.value = (active.value + step + found.length) % found.length;
  }

  return (
    <div class="palette">
      <input
        ref={input}
        role="combobox"
        aria-label="Command"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={found.length > 0 ? `${id}-${active.value}` : undefined}
        placeholder="Type a command"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={query.value}
        onInput={({ currentTarget }) => {
          query.value = currentTarget.value;
          active.value = 0;
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" aria-label="Commands">
        {found.map((entry, index) => (
          <button
            key={entry.label}
            id={`${id}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active.value}
            onClick={() => onChoose(entry)}
          >
            <span>{entry.label}</span>
            {entry.keys && <kbd>{entry.keys}</kbd>}
          </button>
        ))}
      </div>
      {found.length === 0 && (
        <p class="hint" role="status">
          No command matches.
        </p>
      )}
    </div>
  );
}
