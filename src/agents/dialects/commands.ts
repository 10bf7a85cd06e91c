import type { CommandResult } from "../../tools/computer/shell.js";

/** What a provider's own shell has no field for, in brackets, to go after a command's output. */
export function remarksOf({ notes = [], changed_files: changes }: CommandResult): string[] {
  return [...notes, ...(changes ? [`Changed files: ${changes.join("; ")}`] : [])].map((it) => `[${it}]`);
}

/** Each starts on a line of its own. */
export function joinedLines(texts: string[]): string {
  return texts.filter(Boolean).reduce((all, it) => (all === "" || all.endsWith("\n") ? all + it : `${all}\n${it}`), "");
}
