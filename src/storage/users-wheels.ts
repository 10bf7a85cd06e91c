import { asBlob } from "../protocol/file-data.js";
import type { Store } from "./store.js";

/** The data of each wheel that lies in a workspace, one at a time. */
export async function* wheelsAmongFiles(store: Store): AsyncIterable<Blob> {
  const keys = await store.read(["files"], (tx) => tx.keys("files"));
  for (const key of keys.filter((it) => it.endsWith(".whl"))) {
    const file = await store.get("files", key);
    if (file?.type === "file") yield asBlob(file.data);
  }
}
