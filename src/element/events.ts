import type { RunResult } from "../protocol/api.js";
import type { Output } from "../protocol/outputs.js";

export interface Verdict {
  passed: boolean;
  message: string;
  /** It was loaded from a file of answers, and no check has confirmed it here. */
  fromFile?: true;
}

/** They bubble, and cross shadow roots. */
export interface SandtabCellEvents {
  "sandtab-run": CustomEvent<{ code: string; result: RunResult }>;
  "sandtab-check": CustomEvent<Verdict & { code: string; outputs: Output[] }>;
}

export function announce<Type extends keyof SandtabCellEvents>(
  cell: HTMLElement,
  type: Type,
  detail: SandtabCellEvents[Type]["detail"],
): void {
  cell.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
}
