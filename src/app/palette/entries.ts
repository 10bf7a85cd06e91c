// What the palette offers. It has no commands of its own: they are those of the keys, the menus and the panels.

import { languageNames, languages } from "../../protocol/languages.js";
import { canOpenFolders, openFolder } from "../folders/folders.js";
import { showBin } from "../history/open.js";
import { navigate, type PanelName, panel } from "../navigation/route.js";
import { commands, menuItemOf } from "../notebook/commands.js";
import type { NotebookDocument } from "../notebook/document.js";
import { currentDocument, notebooks } from "../notebook/library.js";
import { createNotebookIn } from "../panels/notebooks.js";
import type { MenuItem } from "../ui/menu.js";
import { notebookMenu, runMenu } from "../views/notebook-menus.js";
import { showShareDialog } from "../views/share-dialog.js";

const PANELS: PanelName[] = ["notebooks", "files", "variables", "contexts", "sessions", "health", "settings"];

export function paletteEntries(): MenuItem[] {
  const notebook = currentDocument.value;
  const entries: MenuItem[] = [
    ...(notebook ? entriesOf(notebook) : []),
    ...languageNames.map((name) => ({
      label: `New ${languages[name].label} notebook`,
      action: () => createNotebookIn(name),
    })),
    ...PANELS.map((name) => ({ label: `Show ${name}`, action: () => (panel.value = name) })),
    { label: "Show the bin", action: showBin },
    { label: "Open a folder", disabled: !canOpenFolders(), action: openFolder },
    ...notebooks.value
      .filter(({ id }) => id !== notebook?.id)
      .map(({ id, name, path }) => ({
        label: `Open ${path ?? name}`,
        action: () => navigate({ view: "notebook", id }),
      })),
  ];
  // A command that is in a menu too is listed once, and only if the menu allows it.
  return [...new Map(entries.map((entry) => [entry.label, entry])).values()].filter(({ disabled }) => !disabled);
}

function entriesOf(notebook: NotebookDocument): MenuItem[] {
  return [
    ...Object.values(commands).map((command) => menuItemOf(command, notebook)),
    ...runMenu(notebook).flat(),
    ...notebookMenu(notebook).flat(),
    { label: "Share", action: () => showShareDialog(notebook) },
  ];
}
