import { computed } from "@preact/signals";
import { route } from "../navigation/route.js";
import { notebooks } from "../notebook/library.js";
import { DEFAULT_WORKSPACE, folderOf } from "../notebook/names.js";
import { sessions } from "../sessions/sessions.js";

/** The workspace of whatever the page shows. */
export const currentWorkspace = computed(() => {
  const shown = route.value;
  if (shown.view === "file" || shown.view === "files") return shown.workspace;
  if (shown.view === "notebook")
    return notebooks.value.find((it) => it.id === shown.id)?.workspace ?? DEFAULT_WORKSPACE;
  if (shown.view === "session") {
    return sessions.value.find((it) => it.sessionId === shown.id)?.workspace ?? DEFAULT_WORKSPACE;
  }
  return DEFAULT_WORKSPACE;
});

/** Where the code of the notebook that is shown starts its relative paths. Otherwise it is the top of the workspace. */
export const currentFolder = computed(() => {
  const shown = route.value;
  return shown.view === "notebook" ? folderOf(notebooks.value.find((it) => it.id === shown.id)?.path ?? "") : "";
});
