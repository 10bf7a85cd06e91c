// Whether the terminal shows. The rest of this folder loads when it first does.

import { signal } from "@preact/signals";
import { uncoverPage } from "../navigation/route.js";

const KEY = "sandtab.terminal";

export const showsTerminal = signal(sessionStorage.getItem(KEY) === "true");

export function toggleTerminal(): void {
  showsTerminal.value = !showsTerminal.value;
  sessionStorage.setItem(KEY, String(showsTerminal.value));
  uncoverPage();
  if (!showsTerminal.value) document.getElementById("terminal-toggle")?.focus();
}

export function listenForTerminal(): void {
  const onKeyDown = (event: KeyboardEvent) => {
    if (!event.ctrlKey || event.code !== "Backquote" || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    toggleTerminal();
  };
  addEventListener("keydown", onKeyDown, true);
}
