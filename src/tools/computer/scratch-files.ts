// The files in /tmp, where models put their scripts and previews. Only the guest has them, so its shell does the work.

import { fromBase64 } from "@exodus/bytes/base64.js";
import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { SandboxError } from "../../protocol/errors.js";
import type { FileInfo, Files } from "../../protocol/files.js";
import { runOnFile } from "./script.js";
import { refusal } from "./text-file.js";

export const SCRATCH_FOLDER = "/tmp";
/** A file passes through a command's input or output. */
const MOST_MB = 16;
const TOO_LARGE = `A file in ${SCRATCH_FOLDER} may have at most ${MOST_MB} MB for this tool. Use the shell.`;
const NOT_FOUND = 44;

export interface EditorFiles extends Pick<Files, "readBlob" | "write" | "remove"> {
  /** At least two levels deep. A file lists itself. */
  list(path?: string): Promise<Pick<FileInfo, "path" | "type">[]>;
}

const fail = (why: string) => `{ echo '${why}' >&2; exit 1; }`;
const EXISTS = `[ -e "$file" ] || exit ${NOT_FOUND}`;
const PLAIN = `[ -d "$file" ] && ${fail("It is a folder.")}; [ -L "$file" ] && ${fail("It is a symbolic link.")}`;
/** A job in the background may print meanwhile, so what is ours is marked. */
const sent = (command: string) => `printf '\\nbegin '; ${command} | /usr/bin/base64 -w0 || exit; echo ' end'`;

const READ = `${PLAIN}; ${EXISTS}
  [ $(/usr/bin/stat -c %s "$file") -le ${MOST_MB * 2 ** 20} ] || ${fail(TOO_LARGE)}; ${sent('/usr/bin/cat "$file"')}`;
const LIST = `${EXISTS}; ${sent(`/usr/bin/find "$file" -maxdepth 2 -printf '%y%p\\0'`)}`;
/** The copy keeps the file's mode, and takes its place only when it is whole. */
const WRITE = `${PLAIN}; part="$file.$$.part"; /usr/bin/mkdir -p "\${file%/*}" &&
  { [ ! -e "$file" ] || /usr/bin/cp -p "$file" "$part"; } && /usr/bin/cat > "$part" && /usr/bin/mv "$part" "$file"`;

/** Paths are relative to /tmp. */
export function scratchFiles(context: Context, options: ToolCallOptions): EditorFiles {
  async function run(script: string, path: string, data?: Blob): Promise<string> {
    const file = path ? `${SCRATCH_FOLDER}/${path}` : SCRATCH_FOLDER;
    const { stdout, stderr, exitCode } = await runOnFile(context, script, file, options, data);
    if (exitCode === NOT_FOUND) throw new SandboxError("FILE_NOT_FOUND", `File not found: ${file}`);
    if (exitCode !== 0) throw refusal(`${file}: ${stderr.trim().slice(-1000)}`);
    return stdout;
  }

  async function received(script: string, path: string): Promise<Blob> {
    const data = /^begin ([\w+/=]*) end$/m.exec(await run(script, path))?.[1];
    if (data === undefined) throw refusal("Another program printed meanwhile. Try again.");
    return new Blob([fromBase64(data)]);
  }

  return {
    readBlob: (path) => received(READ, path),
    async list(folder = "") {
      const lines = (await (await received(LIST, folder)).text()).split("\0").slice(0, -1);
      return lines
        .map((it) => ({ path: it.slice(SCRATCH_FOLDER.length + 2), type: it[0] === "d" ? "folder" : "file" }) as const)
        .filter(({ path, type }) => path !== folder || type === "file");
    },
    async write(path, contents) {
      const data = new Blob([contents as BlobPart]);
      if (data.size > MOST_MB * 2 ** 20) throw refusal(TOO_LARGE);
      await run(WRITE, path, data);
    },
    remove: async (path) => void (await run('/usr/bin/rm "$file"', path)),
  };
}
