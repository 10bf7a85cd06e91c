// Imported when a guest first runs a shell command, which keeps the shell out of every other download.

import source from "virtual:worker/shell";

export const script = new Blob([source], { type: "text/javascript" });
