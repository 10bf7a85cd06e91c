// Routes that lead on to a notebook.

import { useSignal } from "@preact/signals";
import { NotebookText, Unlink } from "lucide";
import { useEffect } from "preact/hooks";
import { openWelcome } from "../examples/index.js";
import { digestOf } from "../files/digest.js";
import { navigate, route } from "../navigation/route.js";
import { type NewEntry, notebooks, storeAndShow, storeNotebook } from "../notebook/library.js";
import { attempt, messageOf, notify } from "../notices/notices.js";
import { createNotebookIn } from "../panels/notebooks.js";
import { decodeShared, type Shared } from "../transfer/share-link.js";
import { Button, Empty } from "../ui/controls.js";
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

export function SharedArrival({ payload }: { payload: string }) {
  const problem = useSignal<string>();
  useEffect(() => {
    problem.value = undefined;
    receiveShared(payload).catch((error) => {
      problem.value = messageOf(error);
    });
  }, [payload]);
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

/** A link that was opened before leads to the copy that it made then. */
async function receiveShared(payload: string): Promise<void> {
  const shared = await decodeShared(payload);
  const id = `link-${await digestOf(new Blob([payload]))}`;
  if (notebooks.value.some((it) => it.id === id && it.revision > 0)) {
    const run = () => attempt(() => storeAndShow(shared.notebook, entryFor(shared)));
    notify({ text: "You opened this link before, and this is your copy.", action: { label: "Open a fresh one", run } });
  }
  await storeNotebook(shared.notebook, { ...entryFor(shared), id });
  const shown = route.value;
  if (shown.view === "share" && shown.payload === payload) navigate({ view: "notebook", id }, { replace: true });
}

/** The link chooses a name and cells, and nothing else: the workspace is a new one. */
function entryFor({ name }: Shared): NewEntry {
  return { name, workspace: `link-${crypto.randomUUID()}` };
}
