import { type Signal, useSignal } from "@preact/signals";
import type { FileInfo } from "sandtab";
import type { NotebookDocument } from "../notebook/document.js";
import { folderOf, joinPath } from "../notebook/names.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox } from "../sandbox/sandbox.js";
import { mapInBatches } from "../transfer/batches.js";
import { FILE_LIMITS, type SharedFile } from "../transfer/share-link.js";
import { count, formatBytes } from "../ui/format.js";

const MOST_LISTED = 50;

/** Paths start where the notebook's code starts them, since the copy has no folder of its own. */
async function listBeside({ entry }: NotebookDocument): Promise<FileInfo[]> {
  const { workspace, path: own = "" } = entry.value;
  const folder = folderOf(own);
  return (await sandbox.files(workspace).list(folder))
    .filter(({ type, path }) => type === "file" && path !== own)
    .map((it) => ({ ...it, path: it.path.slice(joinPath(folder, "").length) }));
}

export function readBeside({ entry }: NotebookDocument, paths: string[]): Promise<SharedFile[]> {
  const { workspace, path: own = "" } = entry.value;
  const files = sandbox.files(workspace);
  return mapInBatches(paths, async (path) => ({ path, data: await files.readBlob(joinPath(folderOf(own), path)) }));
}

/** Lets the sender pick the files that a link takes along. None goes unless it is picked. */
export function FileChoice({ notebook, picked }: { notebook: NotebookDocument; picked: Signal<string[]> }) {
  const listing = useSignal<{ files?: FileInfo[]; problem?: string }>({});
  const filter = useSignal("");
  const { files, problem } = listing.value;
  const fitting = files?.filter(({ path }) => path.toLowerCase().includes(filter.value.toLowerCase())) ?? [];
  const shown = fitting.filter(({ path }, index) => index < MOST_LISTED || picked.value.includes(path));

  async function list() {
    listing.value = await listBeside(notebook).then(
      (files) => ({ files }),
      (error) => ({ problem: plainMessage(error) }),
    );
  }

  return (
    <details class="file-choice" onToggle={({ currentTarget }) => currentTarget.open && list()}>
      <summary>Take files along{picked.value.length > 0 && ` (${picked.value.length})`}</summary>
      <p class={problem ? "problem" : "hint"}>
        {problem ??
          (files?.length === 0
            ? "There are no files beside this notebook."
            : `Up to ${formatBytes(FILE_LIMITS.bytes)} in all. Anyone with the link can read them.`)}
      </p>
      {files && files.length > MOST_LISTED && (
        <label class="field">
          Find among {count(files.length, "file")}
          <input type="search" onInput={({ currentTarget }) => (filter.value = currentTarget.value)} />
        </label>
      )}
      <div class="file-choices">
        {shown.map(({ path, size }) => (
          <label key={path} class="check">
            <input
              type="checkbox"
              checked={picked.value.includes(path)}
              disabled={size > FILE_LIMITS.bytes}
              onChange={({ currentTarget: { checked } }) => {
                picked.value = checked ? [...picked.value, path] : picked.value.filter((it) => it !== path);
              }}
            />
            <span>{path}</span>
            <small>{size > FILE_LIMITS.bytes ? "too large" : formatBytes(size)}</small>
          </label>
        ))}
      </div>
    </details>
  );
}
