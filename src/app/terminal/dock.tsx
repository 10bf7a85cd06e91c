import "./dock.css";
import { useComputed } from "@preact/signals";
import { X } from "lucide";
import { useEffect, useRef } from "preact/hooks";
import { currentFolder, currentWorkspace } from "../files/current-workspace.js";
import { currentDocument } from "../notebook/library.js";
import { Button } from "../ui/controls.js";
import { toggleTerminal } from "./opening.js";
import { KEYS } from "./reader.js";
import { Terminal } from "./terminal.js";

/** Those that a phone's keyboard lacks. */
const KEY_BUTTONS = [
  ["Tab", "Tab", KEYS.tab],
  ["↑", "Earlier command", KEYS.up],
  ["↓", "Later command", KEYS.down],
  ["←", "Left", "\x1b[D"],
  ["→", "Right", "\x1b[C"],
  ["^C", "Ctrl+C", KEYS.interrupt],
  ["^D", "Ctrl+D", KEYS.end],
] as const;

/** By their place, as JSON text. */
const terminals = new Map<string, Terminal>();

/** It has the files of whatever the page shows, and no more network than the notebook there has. */
export function TerminalDock() {
  const host = useRef<HTMLDivElement>(null);
  const place = useComputed(() =>
    JSON.stringify({
      workspace: currentWorkspace.value,
      network: currentDocument.value?.contextInfo.value?.network ?? [],
    }),
  ).value;
  const terminal = terminals.get(place) ?? new Terminal(JSON.parse(place), currentFolder.peek());
  terminals.set(place, terminal);

  useEffect(() => {
    const { screen } = terminal;
    // The size of a letter is measured once.
    void document.fonts.load('13px "JetBrains Mono Variable"').finally(() => {
      if (!host.current) return;
      screen.showIn(host.current);
      screen.terminal.focus();
    });
  }, [terminal]);

  return (
    <section class="terminal-dock" aria-label="Terminal">
      <div class="terminal-head">
        <h2>
          Terminal <span>Ctrl+` closes it</span>
        </h2>
        {KEY_BUTTONS.map(([sign, label, key]) => (
          <button
            key={key}
            type="button"
            class="button terminal-key"
            aria-label={label}
            // The keyboard stays up while the terminal keeps the focus.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => terminal.type(key)}
          >
            {sign}
          </button>
        ))}
        <Button look="icon" icon={X} label="Close the terminal" action={toggleTerminal} />
      </div>
      <div ref={host} class="terminal-screen" />
    </section>
  );
}
