// The limit on a workspace's size. Adding up a workspace reads all of it, so that is done once, when a limit first needs
// the total, which every later edit then keeps up to date.

import { SandboxError } from "../protocol/errors.js";
import type { Transaction } from "./database.js";
import { sizeOfRecord, workspaceKey } from "./workspace-edit.js";

/** Call it after an edit's writes. It throws, and so undoes them, if they made a workspace grow past the limit. */
export async function countGrowth(tx: Transaction, workspace: string, growth: number, limitMb: number): Promise<void> {
  if (growth === 0) return;
  const before = await tx.get("workspaceSizes", workspace);
  if (before === undefined && limitMb === Infinity) return;
  const bytes = before === undefined ? await addUp(tx, workspace) : before + growth;
  if (growth > 0 && bytes > limitMb * 2 ** 20) {
    const message = `The workspace would pass its limit of ${limitMb} MB. Delete files to make room.`;
    throw new SandboxError("LIMIT_EXCEEDED", message);
  }
  await (bytes > 0 ? tx.put("workspaceSizes", workspace, bytes) : tx.delete("workspaceSizes", workspace));
}

async function addUp(tx: Transaction, workspace: string): Promise<number> {
  const records = await tx.list("files", workspaceKey(workspace, ""));
  return records.reduce((sum, record) => sum + sizeOfRecord(record), 0);
}
