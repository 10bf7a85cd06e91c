import { useSignal } from "@preact/signals";
import { Calculator, CircleAlert, Download, File, FileClock, Footprints, Play, Table2, TriangleAlert } from "lucide";
import { useEffect, useMemo } from "preact/hooks";
import { languageOfPath } from "../../protocol/languages.js";
import { Editor } from "../editor/editor.js";
import { useLineNumbers } from "../editor/line-numbers.js";
import { OpenFile } from "../files/open-file.js";
import { showFileHistory } from "../history/open.js";
import { readBlob } from "../notebook/links.js";
import { baseName } from "../notebook/names.js";
import { attempt } from "../notices/notices.js";
import { runScript, scriptRun, wantedPlace } from "../scripts/current.js";
import { kindOfMain } from "../scripts/main-function.js";
import { startSession } from "../sessions/sessions.js";
import { isTableFile, VIEW_AS_TABLE, viewFile } from "../table/open.js";
import { download } from "../transfer/download.js";
import { Banner, Button, Empty } from "../ui/controls.js";
import { formatBytes } from "../ui/format.js";
import { lazy } from "../ui/lazy.js";
import { Page } from "./page.js";

const Console = lazy(async () => (await import("../scripts/console.js")).Console);

export function FileView({ workspace, path }: { workspace: string; path: string }) {
  const file = useMemo(() => new OpenFile(workspace, path), []);
  useEffect(() => () => file.close(), []);
  const language = languageOfPath(path.toLowerCase());
  const content = file.content.value;

  const code = typeof content === "string" ? content : undefined;
  const main = useMemo(() => language && code && kindOfMain(code, language), [code]);
  const shownRun = scriptRun.value?.script.workspace === workspace ? scriptRun.value : undefined;
  const place = wantedPlace.value;
  const lineNumbers = useLineNumbers(code);

  async function calculate() {
    await file.sync();
    await startSession({ workspace, filePath: path });
  }

  async function run(steps = false) {
    await file.sync();
    const code = file.content.peek();
    if (!language || typeof code !== "string") return;
    await (kindOfMain(code, language) === "generator"
      ? calculate()
      : runScript({ workspace, path, language, code, steps }));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!language || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(() => run(event.shiftKey && language === "python"));
  }

  async function save() {
    await file.sync();
    download(baseName(path), await readBlob(workspace, path));
  }

  return (
    <Page
      title={path}
      actions={
        <>
          {language && !(content instanceof Blob) && (
            <Button look="primary" icon={Play} label="Run" keys="Ctrl+Enter" action={() => run()} />
          )}
          {language === "python" && code !== undefined && main !== "generator" && (
            <Button look="collapsing" icon={Footprints} label="Step" keys="Ctrl+Shift+Enter" action={() => run(true)} />
          )}
          {main === "other" && (
            <Button look="collapsing" icon={Calculator} label="Run main() as a session" action={calculate} />
          )}
          {isTableFile(path) && (
            <Button look="primary" icon={Table2} label={VIEW_AS_TABLE} action={() => viewFile(workspace, path)} />
          )}
          {typeof content === "string" && (
            <Button look="collapsing" icon={FileClock} label="History" action={() => showFileHistory(file)} />
          )}
          <Button look="collapsing" icon={Download} label="Download" action={save} />
        </>
      }
      banners={
        <>
          {file.failure.value && (
            <Banner tone="error" icon={CircleAlert}>
              {file.failure.value}
            </Banner>
          )}
          {file.setAside.value && (
            <Banner tone="warning" icon={TriangleAlert}>
              <strong>This file changed while you were editing it.</strong> The other version is now{" "}
              {file.setAside.value}.
            </Banner>
          )}
        </>
      }
    >
      {code !== undefined && (
        <div class="file-panes" onKeyDownCapture={onKeyDown}>
          <div class="file-editor" {...lineNumbers}>
            <Editor
              owner={file}
              fit="page"
              label={`${path}. Ctrl+M lets Tab leave the editor`}
              language={language ?? (path.endsWith(".md") ? "markdown" : "plaintext")}
              value={code}
              onChange={(text) => file.edit(text)}
              focus={place?.workspace === workspace && place.path === path ? place : undefined}
              onFocused={() => (wantedPlace.value = undefined)}
            />
          </div>
          {shownRun && <Console key={shownRun} run={shownRun} />}
        </div>
      )}
      {content instanceof Blob && <Preview blob={content} name={baseName(path)} />}
    </Page>
  );
}

function Preview({ blob, name }: { blob: Blob; name: string }) {
  const url = useSignal<string>();
  useEffect(() => {
    if (!blob.type.startsWith("image/")) return;
    // A data: URL, since an SVG opened from a blob: URL would run its scripts on this origin.
    const reader = new FileReader();
    reader.onload = () => {
      url.value = reader.result as string;
    };
    reader.readAsDataURL(blob);
  }, [blob]);
  if (blob.type.startsWith("image/")) return url.value ? <img class="preview" src={url.value} alt={name} /> : null;
  return (
    <Empty icon={File}>
      <p>
        This file ({formatBytes(blob.size)}) is not UTF-8 text, or is too large to edit here. Code can still read it.
      </p>
    </Empty>
  );
}
