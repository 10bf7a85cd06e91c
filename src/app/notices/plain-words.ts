// The library speaks to the programmer who calls it. People here have panels and fields in place of its options.

import type { Output, OutputEdit } from "sandtab";

const WORDINGS: [library: RegExp, playground: string][] = [
  [/; prefetch\(\) stores packages for use offline\./g, ". To have a package offline, store it in Settings first."],
  [/(?:the context's |(?<= in ))`network`/g, "the context's network access (see Contexts)"],
  [/ The page can fetch a wheel whose URL is in `packages`\./g, " Or upload the wheel to Files."],
  [/Set the option indexes\.npm, or add it to packagesUrl with "sandtab vendor [^"]*"\./g, "Choose one in Settings."],
  [/\(the option indexes\.pypi\)/g, "(see Settings)"],
  [/(The package \S+ is not) in \S+\. Add it with "sandtab vendor [^"]*"\./g, "$1 among those that this site carries."],
];

/** Refused arguments are worded as `<name>: <why>`. */
const REFUSALS: [library: RegExp, playground: string][] = [
  [
    /^network: (".*") is not an origin .*/s,
    "$1 is not a site for network access. Write it like https://example.com, with nothing after the name.",
  ],
  [/^name: expected non-blank text of at most (\d+) characters$/, "Give it a name, of at most $1 characters."],
  [/^description: .*?(\d+).*/, "The description can have at most $1 characters."],
  [/^timeoutMs: .*/, "The time limit must be a number above 0."],
  [/^memoryLimitMb: .*/, "The memory limit must be a number above 0."],
  [/^path: longer than (\d+) characters$/, "A path can have at most $1 characters."],
  [/^Cannot write "(.*)": it exists already$/s, "There is already a $1."],
  [/^code: over the limit/, "This cell is over the limit"],
  [/^The path ".*" is the workspace itself$/s, "Give it a name."],
  [/^The path (".*") is outside the workspace.*/s, "$1 is outside your files. Write a path like data/table.csv."],
];

function reword(text: string, table: [RegExp, string][]): string {
  return table.reduce((reworded, [library, playground]) => reworded.replace(library, playground), text);
}

/** For the message of a SandboxError. */
export function plainMessage(message: string): string {
  return reword(reword(message, REFUSALS), WORDINGS);
}

/** The library's advice also turns up in the errors of cells. What code prints is left as it is. */
export function plainOutput<T extends Output | OutputEdit>(output: T): T {
  if (output.output_type !== "error") return output;
  const traceback = output.traceback.map((line) => reword(line, WORDINGS));
  return { ...output, evalue: reword(output.evalue, WORDINGS), traceback };
}
