// Carries out an edit on a workspace. Each is one write, so it is done whole or not at all.

import { Queue } from "../../async/queue.js";
import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { hasCode, messageOf, SandboxError } from "../../protocol/errors.js";
import type { Files } from "../../protocol/files.js";
import { belowMount, DATA_FOLDER } from "../../protocol/mount.js";
import { normalizePath } from "../../protocol/paths.js";
import { excerpt } from "./lines.js";
import { createdText, patched } from "./patch.js";
import { inserting, replacing, type Splice } from "./replace.js";
import { refusal, withText } from "./text-file.js";
import { type Seen, view } from "./view.js";

const MOST_SUGGESTED = 3;

/** Calls that come at once, as MCP's may, must not each change their own copy of a file. */
const changes = new Queue();

export interface EditCommand {
  command: "view" | "create" | "str_replace" | "insert";
  path: string;
  view_range?: number[];
  file_text?: string;
  old_str?: string;
  new_str?: string;
  insert_line?: number;
  insert_text?: string;
}

export interface PatchOperation {
  type: "create_file" | "update_file" | "delete_file";
  path: string;
  diff?: string;
}

export async function edit(context: Context, args: EditCommand, options: ToolCallOptions): Promise<Seen> {
  const { files } = context;
  const { command } = args;
  if (command === "view") return at(files, args.path, (path) => view(context, path, args.view_range, options));
  const needed = <T>(name: string, value: T | undefined): T => {
    if (value === undefined) throw refusal(`${name}: required for ${command}.`);
    return value;
  };
  const text = (name: string, value: string | undefined) => needed(name, value).toWellFormed();

  return change(files, args.path, options, async (path) => {
    if (command === "create") {
      const contents = text("file_text", args.file_text);
      const verb = (await exists(files, path)) ? "Replaced" : "Created";
      await files.write(path, contents);
      return `${verb} ${DATA_FOLDER}/${path}.`;
    }
    if (command === "str_replace") {
      return splice(files, path, (old) =>
        replacing(old, text("old_str", args.old_str), text("new_str", args.new_str ?? "")),
      );
    }
    // Earlier versions of Anthropic's tool send the lines as new_str.
    const lines = text("insert_text", args.insert_text ?? args.new_str);
    return splice(files, path, (old) => inserting(old, needed("insert_line", args.insert_line), lines));
  });
}

export function applyPatch({ files }: Context, operation: PatchOperation, options: ToolCallOptions): Promise<Seen> {
  const { type } = operation;
  const diff = operation.diff?.toWellFormed();
  return change(files, operation.path, options, async (path) => {
    if (type === "delete_file") {
      // This refuses a folder, which `remove` would take with all that it holds.
      await files.readBlob(path);
      await files.remove(path);
      return `Deleted ${DATA_FOLDER}/${path}.`;
    }
    if (diff === undefined) throw refusal(`diff: required for ${type}.`);
    if (type === "update_file") {
      await files.write(path, await withText(await files.readBlob(path), (text) => patched(text, diff)));
      return `Updated ${DATA_FOLDER}/${path}.`;
    }
    if (await exists(files, path)) throw refusal("The file exists already. Update it, or delete it first.");
    await files.write(path, createdText(diff));
    return `Created ${DATA_FOLDER}/${path}.`;
  });
}

async function splice(files: Files, path: string, find: (text: string) => Splice): Promise<string> {
  let shown = "";
  const edited = await withText(await files.readBlob(path), (old) => {
    const { start, end, text } = find(old);
    const fresh = old.slice(0, start) + text + old.slice(end);
    shown = excerpt(fresh, start, start + text.length);
    return fresh;
  });
  await files.write(path, edited);
  return `Edited ${DATA_FOLDER}/${path}. It now has:\n${shown}`;
}

function change(files: Files, given: string, { signal }: ToolCallOptions, work: (path: string) => Promise<string>) {
  return changes
    .add(async () => ({ text: await at(files, given, work) }), signal)
    .catch((error) => {
      const code = error instanceof SandboxError ? error.code : "INVALID_PARAMS";
      throw new SandboxError(code, `Nothing was changed. ${messageOf(error)}`);
    });
}

/** Does the work on the workspace's path for the one that a model gave, and says what it may have meant by a wrong one. */
async function at<T>(files: Files, given: string, work: (path: string) => Promise<T>): Promise<T> {
  const path = workspacePath(given);
  return work(path).catch(async (error) => {
    if (!hasCode(error, "FILE_NOT_FOUND") || !path) throw error;
    const likely = (await files.list()).filter((it) => it.path.endsWith(`/${path}`)).slice(0, MOST_SUGGESTED);
    if (likely.length === 0) throw error;
    const advice = `A path starts from ${DATA_FOLDER}, not from the shell's folder. There is ${likely.map((it) => it.path).join(", ")}`;
    throw new SandboxError(error.code, `${error.message}. ${advice}`);
  });
}

function workspacePath(given: string): string {
  try {
    return normalizePath(belowMount(given) ?? given);
  } catch (error) {
    if (!(error instanceof SandboxError) || error.details?.problem !== "outsideWorkspace") throw error;
    const message = `${JSON.stringify(given)} is outside the workspace. This tool reaches only the files in ${DATA_FOLDER}.`;
    throw new SandboxError(error.code, message);
  }
}

function exists(files: Files, path: string): Promise<boolean> {
  return files.readBlob(path).then(
    () => true,
    (error) => (hasCode(error, "FILE_NOT_FOUND") ? false : Promise.reject(error)),
  );
}
