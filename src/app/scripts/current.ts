import { signal } from "@preact/signals";
import type { Caret } from "../editor/caret.js";
import { navigate } from "../navigation/route.js";
import type { Script, ScriptRun } from "./script-run.js";

/** A tab has one console. It stands beside every file of its script's workspace, so a traceback can lead to another. */
export const scriptRun = signal<ScriptRun>();

/** Where the editor of a file is to put its caret, once it is shown. */
export const wantedPlace = signal<{ workspace: string; path: string; on: "editor"; caret: Caret }>();

/** Ends the script that ran before, and with it its variables and imports. */
export async function runScript(script: Script): Promise<void> {
  const { ScriptRun } = await import("./script-run.js");
  closeConsole();
  scriptRun.value = new ScriptRun(script);
}

export function closeConsole(): void {
  scriptRun.peek()?.close();
  scriptRun.value = undefined;
}

export function showLine(workspace: string, path: string, line: number): void {
  wantedPlace.value = { workspace, path, on: "editor", caret: { line } };
  navigate({ view: "file", workspace, path });
}
