// Reads patches in the unified and the normal format, with git's headers or without.

import { Failure, unavailable } from "../../system/errors.js";
import { readEscapes } from "../common/escapes.js";
import { splitLines } from "./align.js";

export interface HunkLine {
  mark: " " | "-" | "+";
  text: string;
}

export interface Hunk {
  /** How many lines come before the hunk, in the old file and in the new one. */
  oldStart: number;
  newStart: number;
  lines: HunkLine[];
}

export interface Version {
  name?: string;
  /** What follows the name in its header, which is mostly a time. */
  stamp?: string;
  isAbsent?: boolean;
  mode?: number;
}

export interface FilePatch {
  old: Version;
  new: Version;
  /** Whether the new file is made from another one, which a rename then removes. */
  move?: "rename" | "copy";
  isGit?: boolean;
  /** The lines of git's own between the title and the hunks. */
  gitLines?: string[];
  /** Whether the patch's own lines ended in CRLF, which was taken off. */
  hadCr?: boolean;
  hunks: Hunk[];
}

const NAME = '"(?:[^"\\\\]|\\\\.)*"';
const GIT_HEADER = new RegExp(`^diff --git (${NAME}|.+?) (${NAME}|b/.+|\\S+)$`);
const FILE_HEADER = new RegExp(`^(---|\\+\\+\\+) +(${NAME}|[^\\t]+(?=\\t)|\\S+)(.*)$`);

export const unquoted = (name: string) => (name.startsWith('"') ? readEscapes(name.slice(1, -1), "c").text : name);

/** `diff -N` dates a missing file at the start of 1970, in whatever zone. */
function isEpoch(stamp: string): boolean {
  return Date.parse(stamp.trim().replace(/^(\S+) (\S+) ([-+]\d\d)(\d\d)$/, "$1T$2$3:$4")) === 0;
}

class PatchReader {
  readonly patches: FilePatch[] = [];
  private next = 0;
  /** The file whose headers or hunks are being read. */
  private patch: FilePatch | undefined;

  constructor(
    private readonly lines: string[],
    private readonly keepsCr: boolean,
  ) {
    while (this.next < lines.length) this.readLine(lines[this.next++] as string);
  }

  private begin(): FilePatch {
    this.patch = { old: {}, new: {}, hunks: [] };
    this.patches.push(this.patch);
    return this.patch;
  }

  private readLine(raw: string): void {
    const text = raw.replace(/\r?\n$/, "");
    const following = this.lines[this.next] ?? "";
    const [git, header] = [GIT_HEADER.exec(text), FILE_HEADER.exec(text)];
    const unified = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(text);
    const normal = /^[<>]/.test(following) && /^(\d+)(?:,(\d+))?([acd])(\d+)(?:,(\d+))?$/.exec(text);
    if (text.startsWith("***************") && following.startsWith("*** "))
      throw unavailable("a patch in the format of diff -c");
    if (git) {
      const [old, changed] = git.slice(1).map((name) => ({ name: unquoted(name) }));
      Object.assign(this.begin(), { isGit: true, gitLines: [], old, new: changed });
    } else if (header && (header[1] === "+++" ? this.patch : following.startsWith("+++ ")))
      this.readHeader(header, raw);
    else if (unified) this.readUnified(unified);
    else if (normal) this.readNormal(normal);
    else if (this.patch?.isGit && this.patch.hunks.length === 0) readGitLine(text, this.patch);
    else if (text.startsWith("diff ")) this.patch = undefined;
  }

  private readHeader([, sign, quoted = "", stamp = ""]: string[], raw: string): void {
    const continues = sign === "+++" || (this.patch?.isGit && this.patch.hunks.length === 0);
    const patch = continues ? (this.patch as FilePatch) : this.begin();
    const [version, name] = [sign === "---" ? patch.old : patch.new, unquoted(quoted)];
    Object.assign(version, { name, stamp, isAbsent: name === "/dev/null" || isEpoch(stamp) });
    patch.hadCr = raw.endsWith("\r\n") && !this.keepsCr;
  }

  private malformed(): Failure {
    const text = this.lines[this.next - 1];
    return new Failure(
      text === undefined
        ? "**** unexpected end of file in patch"
        : `**** malformed patch at line ${this.next}: ${text}`,
    );
  }

  /** Takes a line of a hunk, together with the note after it that it has no newline. */
  private take(): string {
    const raw = this.lines[this.next++];
    if (raw === undefined) throw this.malformed();
    const text = this.patch?.hadCr ? raw.replace(/\r\n$/, "\n") : raw;
    if (!this.lines[this.next]?.startsWith("\\")) return text.endsWith("\n") ? text : `${text}\n`;
    this.next++;
    return text.slice(0, -1);
  }

  private readUnified([, oldFirst, oldCount = "1", newFirst, newCount = "1"]: string[]): void {
    let [oldLeft, newLeft] = [Number(oldCount), Number(newCount)];
    const [oldStart, newStart] = [Number(oldFirst) - Math.sign(oldLeft), Number(newFirst) - Math.sign(newLeft)];
    const lines: HunkLine[] = [];
    while (oldLeft > 0 || newLeft > 0) {
      // Editors drop the space before a blank line of context, and such lines at the very end.
      const isChopped = this.next === this.lines.length && oldLeft === newLeft && oldLeft <= 3;
      const text = isChopped ? " \n" : this.take().replace(/^(?=[\n\t])/, " ");
      const mark = text.charAt(0);
      if (mark !== "+") oldLeft--;
      if (mark !== "-") newLeft--;
      if ((mark !== " " && mark !== "-" && mark !== "+") || oldLeft < 0 || newLeft < 0) throw this.malformed();
      lines.push({ mark, text: text.slice(1) });
    }
    // A hunk that is longer than its header says would otherwise be applied in part, and in silence.
    if (/^(\+(?!\+\+ )|-(?!-))/.test(this.lines[this.next] ?? "")) {
      this.next++;
      throw this.malformed();
    }
    (this.patch ?? this.begin()).hunks.push({ oldStart, newStart, lines });
  }

  private readNormal([, oldFirst, oldLast = oldFirst, letter, newFirst, newLast = newFirst]: string[]): void {
    const [oldStart, newStart] = [Number(oldFirst) - Number(letter !== "a"), Number(newFirst) - Number(letter !== "d")];
    const lines: HunkLine[] = [];
    const read = (count: number, prefix: string, mark: HunkLine["mark"]) => {
      for (let left = count; left > 0; left--) {
        const text = this.take();
        if (!text.startsWith(prefix)) throw this.malformed();
        lines.push({ mark, text: text.replace(/^.[ \t]?/, "") });
      }
    };
    read(Number(oldLast) - oldStart, "<", "-");
    if (letter === "c" && !this.take().startsWith("---")) throw this.malformed();
    read(Number(newLast) - newStart, ">", "+");
    (this.patch ?? this.begin()).hunks.push({ oldStart, newStart, lines });
  }
}

function readGitLine(text: string, patch: FilePatch): void {
  patch.gitLines?.push(text);
  const [, kind, mode = ""] = /^(new file|deleted file|old|new) mode (\d+)$/.exec(text) ?? [];
  if (kind) (kind.startsWith("new") ? patch.new : patch.old).mode = Number.parseInt(mode, 8) & 0o777;
  if (kind === "new file") patch.old.isAbsent = true;
  if (kind === "deleted file") patch.new.isAbsent = true;
  patch.move ??= /^(rename|copy) from /.exec(text)?.[1] as FilePatch["move"];
}

export function readAnyPatches(text: string, keepsCr: boolean): FilePatch[] {
  return new PatchReader(splitLines(text), keepsCr).patches.filter(({ hunks, isGit }) => isGit || hunks.length > 0);
}

function refuseSpecial(text: string, patch: FilePatch): void {
  if (/^(GIT binary patch|Binary files )/.test(text)) throw unavailable(`a binary patch (for ${patch.new.name})`);
  if (/ 1[26]0000$/.test(text)) throw unavailable(`a patch of a link or a submodule (${patch.new.name})`);
}

/** Takes only patches of text files. */
export function readPatches(text: string, keepsCr: boolean): FilePatch[] {
  const patches = readAnyPatches(text, keepsCr);
  for (const patch of patches) for (const line of patch.gitLines ?? []) refuseSpecial(line, patch);
  if (patches.length === 0 && text !== "") throw new Failure("**** Only garbage was found in the patch input.");
  return patches;
}

export function reversed(patch: FilePatch): FilePatch {
  const opposite = { " ": " ", "-": "+", "+": "-" } as const;
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart: newStart,
    newStart: oldStart,
    lines: lines.map(({ mark, text }) => ({ mark: opposite[mark], text })),
  }));
  return { ...patch, old: patch.new, new: patch.old, hunks };
}
