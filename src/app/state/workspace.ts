import { computed } from "@preact/signals";
import { notebooks } from "../notebook/library.js";
import { DEFAULT_WORKSPACE } from "../notebook/names.js";
import { route } from "./route.js";
import { sessions } from "./sessions.js";

/** The workspace of whatever the page shows. */
export const currentWorkspace = computed(() => {
  const shown = route.value;
  if (shown.view === "file") return shown.workspace;
  if (shown.view === "notebook")
    return notebooks.value.find((it) => it.id === shown.id)?.workspace ?? DEFAULT_WORKSPACE;
  if (shown.view === "session") {
    return sessions.value.find((it) => it.sessionId === shown.id)?.workspace ?? DEFAULT_WORKSPACE;
  }
  return DEFAULT_WORKSPACE;
});
