import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { SandboxError } from "../../protocol/errors.js";
import { belowMount, DATA_FOLDER } from "../../protocol/mount.js";
import { normalizePath } from "../../protocol/paths.js";
import { type EditorFiles, SCRATCH_FOLDER, scratchFiles } from "./scratch-files.js";

const IN_SCRATCH = /^\/tmp(?:\/+|$)/;

/** Where a path that a model gave leads. */
export interface Place {
  files: EditorFiles;
  /** Within `files`. */
  path: string;
  /** As the guest and the model know it. */
  absolute: string;
  isScratch: boolean;
}

export function placeOf(context: Context, given: string, options: ToolCallOptions): Place {
  const isScratch = IN_SCRATCH.test(given);
  const [root, files] = isScratch ? [SCRATCH_FOLDER, scratchFiles(context, options)] : [DATA_FOLDER, context.files];
  try {
    const path = normalizePath(belowMount(given) ?? given.replace(IN_SCRATCH, ""));
    return { files, path, absolute: path ? `${root}/${path}` : root, isScratch };
  } catch (error) {
    if (!(error instanceof SandboxError) || error.details?.problem !== "outsideWorkspace") throw error;
    const reach = `This tool reaches only the files in ${DATA_FOLDER} and ${SCRATCH_FOLDER}.`;
    throw new SandboxError(error.code, `${JSON.stringify(given)} is outside the workspace. ${reach}`);
  }
}
