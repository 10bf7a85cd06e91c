// Routes that lead on to a notebook.

import { useSignal } from "@preact/signals";
import { NotebookText, Unlink } from "lucide";
import { useEffect } from "preact/hooks";
import { openWelcome } from "../examples/index.js";
import { navigate } from "../navigation/route.js";
import { notebooks, storeNotebook } from "../notebook/library.js";
import { attempt, messageOf } from "../notices/notices.js";
import { createNotebookIn } from "../panels/notebooks.js";
import { decodeShared } from "../transfer/share-link.js";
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

/** The link chooses a name and cells, and nothing else: the workspace is a new one. */
async function receiveShared(payload: string): Promise<void> {
  const { name, notebook } = await decodeShared(payload);
  const id = await storeNotebook(notebook, { name, workspace: `link-${crypto.randomUUID()}` });
  navigate({ view: "notebook", id }, { replace: true });
}
