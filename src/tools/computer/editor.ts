// Carries out an edit on a workspace, or in /tmp. Each is one write, so it is done whole or not at all.

import { Queue } from "../../async/queue.js";
import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { hasCode, messageOf, SandboxError } from "../../protocol/errors.js";
import { DATA_FOLDER } from "../../protocol/mount.js";
import { excerpt } from "./lines.js";
import { createdText, patched } from "./patch.js";
import { type Place, placeOf } from "./place.js";
import { inserting, replacing, type Splice } from "./replace.js";
import { refusal, withText } from "./text-file.js";
import { type Seen, view } from "./view.js";

const MOST_SUGGESTED = 3;

/** Calls that come at once, as MCP's may, must not each change their own copy of a file. */
const changes = new Queue();
/** These wait for a context's shell, which must not hold up the others. */
const scratchChanges = new Queue();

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
  const { command } = args;
  if (command === "view") {
    return advising(placeOf(context, args.path, options), (place) => view(context, place, args.view_range, options));
  }
  const needed = <T>(name: string, value: T | undefined): T => {
    if (value === undefined) throw refusal(`${name}: required for ${command}.`);
    return value;
  };
  const text = (name: string, value: string | undefined) => needed(name, value).toWellFormed();

  return change(context, args.path, options, async (place) => {
    if (command === "create") {
      const contents = text("file_text", args.file_text);
      const verb = (await exists(place)) ? "Replaced" : "Created";
      await place.files.write(place.path, contents);
      return `${verb} ${place.absolute}.`;
    }
    if (command === "str_replace") {
      return splice(place, (old) => replacing(old, text("old_str", args.old_str), text("new_str", args.new_str ?? "")));
    }
    // Earlier versions of Anthropic's tool send the lines as new_str.
    const lines = text("insert_text", args.insert_text ?? args.new_str);
    return splice(place, (old) => inserting(old, needed("insert_line", args.insert_line), lines));
  });
}

export function applyPatch(context: Context, operation: PatchOperation, options: ToolCallOptions): Promise<Seen> {
  const { type } = operation;
  const diff = operation.diff?.toWellFormed();
  return change(context, operation.path, options, async (place) => {
    const { files, path, absolute } = place;
    if (type === "delete_file") {
      // This refuses a folder, which `remove` would take with all that it holds.
      await files.readBlob(path);
      await files.remove(path);
      return `Deleted ${absolute}.`;
    }
    if (diff === undefined) throw refusal(`diff: required for ${type}.`);
    if (type === "update_file") {
      await files.write(path, await withText(await files.readBlob(path), (text) => patched(text, diff)));
      return `Updated ${absolute}.`;
    }
    if (await exists(place)) throw refusal("The file exists already. Update it, or delete it first.");
    await files.write(path, createdText(diff));
    return `Created ${absolute}.`;
  });
}

async function splice({ files, path, absolute }: Place, find: (text: string) => Splice): Promise<string> {
  let shown = "";
  const edited = await withText(await files.readBlob(path), (old) => {
    const { start, end, text } = find(old);
    const fresh = old.slice(0, start) + text + old.slice(end);
    shown = excerpt(fresh, start, start + text.length);
    return fresh;
  });
  await files.write(path, edited);
  return `Edited ${absolute}. It now has:\n${shown}`;
}

async function change(context: Context, given: string, options: ToolCallOptions, work: (at: Place) => Promise<string>) {
  try {
    const place = placeOf(context, given, options);
    const queue = place.isScratch ? scratchChanges : changes;
    return { text: await queue.add(() => advising(place, work), options.signal) };
  } catch (error) {
    const code = error instanceof SandboxError ? error.code : "INVALID_PARAMS";
    throw new SandboxError(code, `Nothing was changed. ${messageOf(error)}`);
  }
}

/** Does the work, and says what the model may have meant by a wrong path. */
function advising<T>(place: Place, work: (at: Place) => Promise<T>): Promise<T> {
  const { files, path, isScratch } = place;
  return work(place).catch(async (error) => {
    if (!hasCode(error, "FILE_NOT_FOUND") || !path || isScratch) throw error;
    const likely = (await files.list()).filter((it) => it.path.endsWith(`/${path}`)).slice(0, MOST_SUGGESTED);
    if (likely.length === 0) throw error;
    const advice = `A path starts from ${DATA_FOLDER}, not from the shell's folder. There is ${likely.map((it) => it.path).join(", ")}`;
    throw new SandboxError(error.code, `${error.message}. ${advice}`);
  });
}

function exists({ files, path }: Place): Promise<boolean> {
  return files.readBlob(path).then(
    () => true,
    (error) => (hasCode(error, "FILE_NOT_FOUND") ? false : Promise.reject(error)),
  );
}
