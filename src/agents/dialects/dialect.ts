import type { ToolDefinition } from "../../protocol/api.js";
import type { Parts } from "../../tools/pictures.js";

/** A model's call, unchecked. `input` is the arguments, or their JSON text. */
export interface Call {
  id?: string;
  name: string;
  input: unknown;
  /** Set for a call of the provider's own form of the tool, if that has other arguments than the function. */
  form?: "restart" | "shell_call" | "apply_patch_call";
}

export interface Answered extends Parts {
  call: Call;
}

/** How one provider spells tools, calls and results. */
export interface Spelling<Item, Tool, Message> {
  /** The longest side of a picture that the provider takes without scaling it down itself. */
  maxSide: number;
  define(tools: readonly ToolDefinition[]): Tool[];
  /** The provider's own tools, on which its models are trained, by the name of the tool that each stands for. */
  own?: Record<string, Tool>;
  /** Gives undefined for a part of the model's turn that is no call. */
  read(item: Item): Call | undefined;
  /** It is given at least one answer. */
  write(answers: Answered[]): Message[];
}

/** Introduces pictures that a provider takes only outside a tool's result. */
export function caption(idOrName: string): string {
  return `Pictures from the tool call ${idOrName}:`;
}
