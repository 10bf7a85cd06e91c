import { CircleAlert, Code, FileQuestion, GitMerge, Info, Link, Text, TriangleAlert } from "lucide";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { onIntent } from "sandtab";
import { declaredLanguage } from "sandtab/notebook";
import { Find } from "../find/find.js";
import type { CellType } from "../notebook/cell.js";
import type { NotebookDocument } from "../notebook/document.js";
import { obeyKey } from "../notebook/keys.js";
import { currentDocument, notebooks, openDocument } from "../notebook/library.js";
import { isFromLink } from "../notebook/names.js";
import { attempt } from "../notices/notices.js";
import { downloadIpynb } from "../transfer/export.js";
import { Banner, Button, Empty } from "../ui/controls.js";
import { CellView } from "./cell.js";
import { useGradually } from "./gradually.js";
import { NotebookToolbar } from "./notebook-toolbar.js";
import { Page } from "./page.js";

export function NotebookView({ id }: { id: string }) {
  const exists = notebooks.value.some((it) => it.id === id);
  const notebook = currentDocument.value;
  useEffect(() => void attempt(() => openDocument(id)), [id, exists]);

  if (!notebook) {
    return (
      <Page title={exists ? "Opening…" : "No such notebook"}>
        {!exists && (
          <Empty icon={FileQuestion}>
            <p>This notebook was deleted, or is kept in another browser. To send one to someone, use Share.</p>
          </Empty>
        )}
      </Page>
    );
  }
  return (
    <Page
      title={notebook.entry.value.name}
      toolbar={<NotebookToolbar notebook={notebook} />}
      banners={
        <>
          <Banners notebook={notebook} />
          <Find notebook={notebook} />
        </>
      }
    >
      <Cells notebook={notebook} />
    </Page>
  );
}

function Cells({ notebook }: { notebook: NotebookDocument }) {
  const { cells } = notebook;
  const all = cells.folding.visible.value;
  const elements = useGradually(all, (cell) => <CellView key={cell.id} cell={cell} notebook={notebook} />);

  useEffect(() => {
    // With the focus on nothing in particular, the keys act on the selected cell.
    const onKeyDown = (event: KeyboardEvent) => {
      // The focus also falls to the body when a button goes from an open dialog.
      if (document.querySelector("dialog[open]")) return;
      if ((event.target as Element).matches("body, main")) obeyKey(event, cells.selected.value, notebook);
    };
    addEventListener("keydown", onKeyDown);
    return () => {
      removeEventListener("keydown", onKeyDown);
      // Carried out when the notebook is next shown, which then opens where it was left.
      cells.focus(cells.selected.value);
    };
  }, []);

  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const leaving = new AbortController();
    onIntent(list.current as HTMLElement, () => notebook.warmUp(), leaving.signal);
    return () => leaving.abort();
  }, [notebook]);

  const add = (type: CellType) => cells.add(cells.all.value.length, type);
  return (
    <div class="cells" ref={list}>
      {elements}
      <div class="add-cell">
        <Button look="outline" icon={Code} label="Add code" action={() => add("code")} />
        <Button look="outline" icon={Text} label="Add text" action={() => add("markdown")} />
      </div>
    </div>
  );
}

function Banners({ notebook }: { notebook: NotebookDocument }) {
  const { autosave, loss, runner, cells } = notebook;
  const declared = useMemo(() => declaredLanguage(notebook.toNotebook()), []);
  const hasRun = notebook.entry.value.contextId !== undefined;
  const context = notebook.contextInfo.value;
  useEffect(
    () => void attempt(() => notebook.checkForLoss()),
    [context?.id, context?.state, context?.recovery?.message],
  );
  const lost = loss.notice.value;
  const forget = () => loss.dismiss();
  const runAll = () => {
    forget();
    runner.run(cells.all.value);
  };
  return (
    <>
      {autosave.failure.value && (
        <Banner
          tone="error"
          icon={CircleAlert}
          actions={<Button look="outline" label="Download" action={() => downloadIpynb(notebook)} />}
        >
          <strong>Your latest edits are not saved.</strong> {autosave.failure.value}
        </Banner>
      )}
      {autosave.conflicted.value && (
        <Banner
          tone="warning"
          icon={GitMerge}
          onDismiss={() => {
            autosave.conflicted.value = false;
          }}
        >
          <strong>Another tab changed the same cells.</strong> Where the text differed, both versions were kept, one
          after the other.
        </Banner>
      )}
      {lost && (
        <Banner
          tone={lost.isSetBack ? "warning" : "info"}
          icon={lost.isSetBack ? TriangleAlert : Info}
          onDismiss={forget}
          actions={lost.isSetBack && <Button look="outline" label="Run all again" action={runAll} />}
        >
          <strong>{lost.title}</strong> {lost.message}
        </Banner>
      )}
      {isFromLink(notebook.entry.value.workspace) && !hasRun && (
        <Banner icon={Link}>
          <strong>This notebook came from a link.</strong> Nothing has run. When you run it, it gets files of its own
          and no network.
        </Banner>
      )}
      {declared !== notebook.language && !hasRun && (
        <Banner icon={TriangleAlert}>
          This notebook was written for {declared.slice(0, 40)}. You can read and edit it, but its cells would run as
          Python.
        </Banner>
      )}
    </>
  );
}
