// Routes that lead on to a notebook.

import { useSignal } from "@preact/signals";
import { NotebookText, Unlink } from "lucide";
import { useEffect } from "preact/hooks";
import { sha256 } from "../../protocol/digest.js";
import { openWelcome } from "../examples/index.js";
import { hrefOf, manner, navigate, route } from "../navigation/route.js";
import { notebooks, storeNotebook } from "../notebook/library.js";
import { attempt, notify } from "../notices/notices.js";
import { plainMessage } from "../notices/plain-words.js";
import { createNotebookIn } from "../panels/notebooks.js";
import { sandbox } from "../sandbox/sandbox.js";
import { decodeShared, type Shared } from "../transfer/share-link.js";
import { Button, Empty } from "../ui/controls.js";
import { count } from "../ui/format.js";
import { Page } from "./page.js";

/** The notebook edited last, or on a first visit the welcome. */
export function Home({ isFirstView }: { isFirstView: boolean }) {
  const [latest] = notebooks.value.toSorted((a, b) => b.updatedAt - a.updatedAt);
  useEffect(() => {
    if (latest) navigate({ view: "notebook", id: latest.id }, { replace: true });
    else if (isFirstView) attempt(openWelcome);
  }, [latest?.id]);
  if (latest || isFirstView) return null;
  return (
    <Page title="No notebooks">
      <Empty icon={NotebookText}>
        <p>Start one, or drop an .ipynb file here.</p>
        <Button look="primary" label="New Python notebook" action={() => createNotebookIn("python")} />
      </Empty>
    </Page>
  );
}

/** `receive` stores what a link holds, and gives the id of the notebook to go on to. */
export function LinkArrival({ receive }: { receive(): Promise<string> }) {
  const problem = useSignal<string>();
  useEffect(() => {
    const asked = hrefOf(route.value);
    receive().then(
      (id) => hrefOf(route.value) === asked && navigate({ view: "notebook", id, ...manner.value }, { replace: true }),
      (error) => {
        problem.value = plainMessage(error);
      },
    );
  }, []);
  return (
    <Page title={problem.value ? "This link does not open" : "Opening…"}>
      {problem.value && (
        <Empty icon={Unlink}>
          <p role="alert">{problem.value}</p>
        </Empty>
      )}
    </Page>
  );
}

export async function receiveFromWeb(urls: string): Promise<string> {
  return (await import("../transfer/receive-link.js")).receiveLink(urls.split("\n"));
}

/** A link that was opened before leads to the copy that it made then. */
export async function receiveShared(payload: string): Promise<string> {
  const shared = await decodeShared(payload);
  const id = `link-${await sha256(new Blob([payload]))}`;
  const known = notebooks.value.find((it) => it.id === id);
  if (!known) return storeShared(shared, id);
  // Its files may have changed while its cells have not.
  if (known.revision > 0 || shared.files) {
    const run = () => attempt(async () => navigate({ view: "notebook", id: await storeShared(shared) }));
    notify({ text: "You opened this link before, and this is your copy.", action: { label: "Open a fresh one", run } });
  }
  return id;
}

/** The link chooses a name, cells and files, and nothing else: the workspace is a new one. */
async function storeShared({ name, notebook, files = [] }: Shared, id: string = crypto.randomUUID()): Promise<string> {
  const workspace = `link-${crypto.randomUUID()}`;
  try {
    for (const { path, data } of files) await sandbox.files(workspace).write(path, data);
    await storeNotebook(notebook, { id, name, workspace });
  } finally {
    // Storing has failed, or another tab was first.
    const isUnused = !notebooks.value.some((it) => it.workspace === workspace);
    if (isUnused && files.length > 0) await sandbox.deleteWorkspace(workspace);
  }
  if (files.length > 0) notify({ text: `This notebook came with ${count(files.length, "file")}. See Files.` });
  return id;
}
