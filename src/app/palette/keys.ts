// The keys that open the palette and the list of shortcuts, from anywhere on the page.

import { attempt } from "../notices/notices.js";
import { showShortcuts } from "../views/shortcuts.js";

export function listenForPalette(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
    const hasCtrl = event.ctrlKey || event.metaKey;
    const isChord = hasCtrl && event.shiftKey;
    const isBare = !hasCtrl && !event.shiftKey && (event.target as Element).matches(".cell");
    const key = event.key?.toUpperCase();
    const opensPalette = key === "P" || (isChord && key === "C");
    if (!(isChord || isBare) || !(opensPalette || key === "H")) return;
    event.preventDefault();
    attempt(opensPalette ? openPalette : showShortcuts);
  });
}

/** What is typed while the palette loads is its first query, and must not reach the notebook as commands. */
export async function openPalette(): Promise<void> {
  let typed = "";
  const keep = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key.length === 1) typed += event.key;
  };
  addEventListener("keydown", keep, true);
  const { showPalette } = await import("./palette.js").finally(() => removeEventListener("keydown", keep, true));
  await showPalette(typed);
}
