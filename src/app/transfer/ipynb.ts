import { MAX_NOTEBOOK_BYTES, type Notebook, parseNotebook } from "sandtab/notebook";
import { messageOf } from "../state/notices.js";
import { formatBytes } from "../ui/format.js";

export async function readNotebookFile(file: Blob, name: string): Promise<Notebook> {
  try {
    if (file.size > MAX_NOTEBOOK_BYTES) {
      throw new Error(`It is ${formatBytes(file.size)}, and the limit is ${formatBytes(MAX_NOTEBOOK_BYTES)}.`);
    }
    return parseNotebook(await file.text());
  } catch (cause) {
    throw new Error(`Could not open ${name}. ${messageOf(cause)}`, { cause });
  }
}
