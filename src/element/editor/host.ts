import type { Completion } from "../../protocol/kernel.js";

/** What an editor needs of its cell. */
export interface EditorHost {
  language(): string;
  /** The code of the cells that share its variables. */
  neighbours(): string[];
  complete(code: string, cursor: number): Promise<Completion | undefined>;
  onEdit(): void;
}
