import "./history.css";
import { useSignal } from "@preact/signals";
import { Download, History } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { ArchiveItem } from "sandtab";
import { type Cell, parseNotebook, serializeNotebook } from "sandtab/notebook";
import { toEditorText } from "../editor/line-ends.js";
import type { OpenFile } from "../files/open-file.js";
import type { NotebookDocument } from "../notebook/document.js";
import { baseName, fileNameOf } from "../notebook/names.js";
import { notify } from "../notices/notices.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox } from "../sandbox/sandbox.js";
import { download } from "../transfer/download.js";
import { Button, Empty } from "../ui/controls.js";
import { DialogForm, showDialog } from "../ui/dialog.js";
import { formatBytes } from "../ui/format.js";
import { compareCells, withCellRestored } from "./compare.js";
import { CellDifferences, TextDifferences } from "./differences.js";
import { keepVersion, type Subject, subjectOf } from "./versions.js";

/** What differs between the history of a notebook and that of a text file. */
interface Kind<Version> {
  subject: Subject;
  fileName: string;
  /** As a version would hold it. */
  present(): string;
  parse(text: string): Version;
  Differences(props: { version: Version }): ComponentChildren;
  restore(version: Version): Promise<void>;
}

export async function showNotebookHistory(notebook: NotebookDocument): Promise<void> {
  await notebook.autosave.sync();
  await notebook.versions.flush();
  const { name } = notebook.entry.value;
  const subject = subjectOf(notebook.entry.value);
  const present = () => serializeNotebook(notebook.toNotebook());

  async function replaceCells(cells: Cell[]): Promise<void> {
    await keepVersion(subject, present());
    notebook.restoreCells(cells);
    await notebook.autosave.sync();
  }
  return show<Cell[]>(name, {
    subject,
    fileName: fileNameOf(name, "ipynb"),
    present,
    parse: (text) => parseNotebook(text).cells,
    restore: replaceCells,
    Differences({ version }) {
      const cells = notebook.cells.snapshot();
      // Both sides are spelt as a file spells them. What is put back is the notebook's own.
      const rows = useMemo(() => compareCells(version, parseNotebook(present()).cells), [version, ...cells]);
      const own = new Map(cells.map((cell) => [cell.id, cell]));
      const restore = (row: (typeof rows)[number]) =>
        replaceCells(
          withCellRestored(rows, row).map((cell) => (rows.some((it) => it.now === cell) && own.get(cell.id)) || cell),
        );
      return <CellDifferences rows={rows} restore={restore} />;
    },
  });
}

export async function showFileHistory(file: OpenFile): Promise<void> {
  await file.sync();
  await file.versions.flush();
  const subject = { workspace: file.workspace, path: file.path };
  return show<string>(file.path, {
    subject,
    fileName: baseName(file.path),
    present: () => file.text ?? "",
    parse: (text) => text,
    restore: (text) => file.restore(text),
    Differences({ version }) {
      const [was, now] = [toEditorText(version), file.content.value];
      if (was === now) return <p class="hint">No line differs from now.</p>;
      return <TextDifferences was={was} now={typeof now === "string" ? now : ""} />;
    },
  });
}

/** `Blob.text` would drop a byte-order mark. */
async function read(id: string): Promise<string> {
  const [file] = await sandbox.archive.read(id);
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await file?.data?.arrayBuffer());
}

async function show<Version>(name: string, kind: Kind<Version>): Promise<void> {
  const items = await sandbox.archive.list({ ...kind.subject, part: "history" });
  // The newest is mostly the present state, which is no earlier version.
  if (items[0] && (await read(items[0].id)) === kind.present()) items.shift();
  await showDialog(`History of ${name}`, (close) =>
    items.length > 0 ? (
      <Versions items={items} kind={kind} close={close} />
    ) : (
      <Empty icon={History}>
        <p>There are no earlier versions yet. They are kept as you edit, about once a minute.</p>
      </Empty>
    ),
  );
}

const timeOf = ({ keptAt }: ArchiveItem) =>
  new Date(keptAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

function Versions<Version>({ items, kind, close }: { items: ArchiveItem[]; kind: Kind<Version>; close(): void }) {
  const chosen = useSignal(items[0] as ArchiveItem);
  const loaded = useSignal<{ id: string; text?: string; version?: Version; problem?: string }>();
  const { id } = chosen.value;
  const loading = useMemo(() => read(id).then((text) => ({ text, version: kind.parse(text) })), [id]);
  useEffect(() => {
    loading
      .catch((error) => ({ problem: plainMessage(error) }))
      .then((outcome) => {
        if (chosen.peek().id === id) loaded.value = { id, ...outcome };
      });
  }, [id]);
  const { version, problem } = loaded.value?.id === id ? loaded.value : {};

  async function restore() {
    await kind.restore((await loading).version);
    close();
    notify({ text: `Restored the version of ${timeOf(chosen.value)}. What it replaced is in the history too.` });
  }
  return (
    <DialogForm action="Restore this version" onSubmit={restore} onCancel={close}>
      <div class="version-choice">
        <label class="field">
          Version
          <select
            onChange={({ currentTarget }) => {
              chosen.value = items[currentTarget.selectedIndex] as ArchiveItem;
            }}
          >
            {items.map((item) => (
              <option key={item.id}>
                {timeOf(item)} · {formatBytes(item.size)}
              </option>
            ))}
          </select>
        </label>
        <Button
          look="icon"
          icon={Download}
          label="Download this version"
          action={async () => download(kind.fileName, await read(id))}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do */}
      <section class="differences" aria-label="Changes since this version" tabIndex={0}>
        {problem && <p class="problem">{problem}</p>}
        {version !== undefined && <kind.Differences key={id} version={version} />}
      </section>
      <p class="hint">
        <del>− in this version</del> <ins>+ now</ins>
      </p>
    </DialogForm>
  );
}
