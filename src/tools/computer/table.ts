// The tools that make a context a computer for a coding agent.

import * as z from "zod/mini";
import type { Context, Sandbox } from "../../protocol/api.js";
import { imagesSchema } from "../model-output.js";
import { runInput } from "../run-code.js";
import { described, optional, type Tool, type ToolSpec, tool } from "../tool.js";
import { applyPatch, edit } from "./editor.js";
import { commandShape, restartShell, runCommand, runCommands } from "./shell.js";

type Shape = z.core.$ZodLooseShape;
const forContext = <In extends Shape, Out extends Shape>(spec: ToolSpec<In, Out, Context>) => spec;

const path = described(z.string(), "In /mnt/data or /tmp, or relative to /mnt/data.");
const viewRange = optional(z.array(z.int()), "To view: the first and last line, or page of a PDF. -1 is the end.");
const seen = { text: z.string(), images: imagesSchema };

const bash = forContext({
  // What is true of the shell depends on the sandbox, which puts `describeShell` here.
  description: "",
  effect: "destroys",
  input: { command: described(z.string(), "A bash command or script."), timeout: runInput.timeout },
  output: commandShape,
  run: runCommand,
});

const editor = forContext({
  description:
    "View, create or edit a file. view gives numbered lines, a folder's contents, a picture, or a PDF's pages as pictures. " +
    "create writes file_text. str_replace puts new_str in the place of old_str, which must be in the file exactly once. " +
    "insert puts insert_text after the line insert_line. A file keeps its encoding and line endings.",
  effect: "destroys",
  input: {
    command: z.enum(["view", "create", "str_replace", "insert"]),
    path,
    view_range: viewRange,
    file_text: z.optional(z.string()),
    old_str: z.optional(z.string()),
    new_str: z.optional(z.string()),
    insert_line: optional(z.int().check(z.gte(0)), "0 is the start of the file."),
    insert_text: z.optional(z.string()),
  },
  takesEmpty: ["file_text"],
  output: seen,
  run: edit,
});

/** A toolkit offers the first three by name. The others are what providers' own forms of bash and edit ask for. */
export const computer = {
  bash: tool(bash),
  edit: tool(editor),

  view_image: tool(
    forContext({
      description: "Look at a picture, or at the pages of a PDF.",
      effect: "reads",
      input: { path, view_range: viewRange },
      output: seen,
      run: (context, args, options) => edit(context, { command: "view", ...args }, options),
    }),
  ),

  restart: tool(forContext({ ...bash, input: {}, run: (context, _, options) => restartShell(context, options) })),

  shell_call: tool(
    forContext({
      ...bash,
      input: {
        commands: z.array(z.string()),
        timeout_ms: z.optional(z.number().check(z.positive())),
        max_output_length: z.optional(z.int().check(z.positive())),
      },
      output: { results: z.array(z.object(commandShape)) },
      async run(context, { commands, timeout_ms, max_output_length: maxChars }, options) {
        const timeout = timeout_ms && timeout_ms / 1000;
        return { results: await runCommands(context, { commands, timeout, maxChars }, options) };
      },
    }),
  ),

  apply_patch_call: tool(
    forContext({
      ...editor,
      input: { type: z.enum(["create_file", "update_file", "delete_file"]), path, diff: z.optional(z.string()) },
      takesEmpty: ["diff"],
      run: applyPatch,
    }),
  ),
};

/** For a sandbox, a call may name its context. Those that name none share one, which is made at the first call. */
function onAnyContext<In extends Shape, Out extends Shape>(spec: ToolSpec<In, Out, Context>): Tool {
  return tool({
    ...spec,
    input: { ...spec.input, context_id: optional(z.string(), "Use this context's shell and files.") } as In,
    async run(sandbox: Sandbox, args, options) {
      const { context_id: id } = args as { context_id?: string };
      const context = id ? sandbox.getContext(id) : sandbox.createContext({ name: "Shell", key: "sandtab:shell" });
      return spec.run(await context, args, options);
    },
  });
}

export const computerTools = { bash: onAnyContext(bash), edit: onAnyContext(editor) };
