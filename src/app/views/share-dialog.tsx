import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide";
import { useEffect } from "preact/hooks";
import { hrefOf, isReading } from "../navigation/route.js";
import type { CellModel } from "../notebook/cell.js";
import type { NotebookDocument } from "../notebook/document.js";
import { plainMessage } from "../notices/plain-words.js";
import { embedSnippet, type Snippet } from "../transfer/embed-snippet.js";
import { withoutCode, withoutOutputs } from "../transfer/leave-out.js";
import { encodeShared } from "../transfer/share-link.js";
import { Button } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { FileChoice, readBeside } from "./share-files.js";

export function showShareDialog(notebook: NotebookDocument): Promise<void> {
  return showDialog("Share", () => (
    <>
      <LinkSection notebook={notebook} />
      <EmbedSection notebook={notebook} />
    </>
  ));
}

const LINK_KINDS = {
  notebook: { label: "The notebook", hint: "" },
  live: { label: "A report that can be run", hint: "It holds all the code, hidden cells too, which its widgets need." },
  still: { label: "A report without code", hint: "It holds only what the reading view shows." },
};

function LinkSection({ notebook }: { notebook: NotebookDocument }) {
  const kind = useSignal<keyof typeof LINK_KINDS>(isReading.value ? "live" : "notebook");
  const hasOutputs = useSignal(false);
  const picked = useSignal<string[]>([]);
  const link = useSignal<{ url?: string; problem?: string }>({});
  const isReport = kind.value !== "notebook";

  useEffect(() => {
    let isWanted = true;
    const whole = notebook.toNotebook();
    const shared =
      kind.value === "still" ? withoutCode(whole) : isReport || hasOutputs.value ? whole : withoutOutputs(whole);
    link.value = {};
    readBeside(notebook, picked.value)
      .then((files) => encodeShared({ name: notebook.entry.value.name, notebook: shared, files }))
      .then((payload) => hrefOf({ view: "share", payload, ...(isReport && { as: "report" }) }))
      .then(
        (href) => ({ url: new URL(href, location.href).href }),
        (error) => ({ problem: plainMessage(error) }),
      )
      .then((made) => {
        if (isWanted) link.value = made;
      });
    return () => {
      isWanted = false;
    };
  }, [kind.value, hasOutputs.value, picked.value]);

  return (
    <section>
      <h3>As a link</h3>
      <p class="hint">
        The link itself holds the notebook. Files stay here, unless you pick them. {LINK_KINDS[kind.value].hint}
      </p>
      <Copyable label="Link" text={link.value.url ?? ""} />
      {link.value.problem && (
        <p class="problem" role="alert">
          {link.value.problem}
        </p>
      )}
      <label class="field">
        Opens as
        <select
          value={kind.value}
          onChange={(event) => {
            kind.value = event.currentTarget.value as keyof typeof LINK_KINDS;
          }}
        >
          {Object.entries(LINK_KINDS).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <label class="check">
        <input
          type="checkbox"
          checked={isReport || hasOutputs.value}
          disabled={isReport}
          onChange={(event) => {
            hasOutputs.value = event.currentTarget.checked;
          }}
        />
        Include outputs
      </label>
      <FileChoice notebook={notebook} picked={picked} />
    </section>
  );
}

function EmbedSection({ notebook }: { notebook: NotebookDocument }) {
  const [all, selected] = [notebook.cells.all.value, notebook.cells.selected.value];
  const isRunnable = (cell?: CellModel) => cell?.type.value === "code" && cell.source.value.trim() !== "";
  const at = selected ? all.indexOf(selected) : -1;
  // Any cell above may have made a variable or a file that the selected one needs.
  const scopes = { above: all.slice(0, at + 1), alone: all.slice(at, at + 1), all };
  const scope = useSignal<keyof typeof scopes>(isRunnable(selected) ? "above" : "all");
  const theme = useSignal<Snippet["theme"]>("auto");
  const cells = scopes[scope.value].filter(isRunnable).map((cell) => cell.source.value);

  return (
    <section>
      <h3>In a web page</h3>
      <p class="hint">Cells to edit and run, for docs or a blog. Running one first runs those above it.</p>
      <Copyable
        label="Snippet"
        text={embedSnippet({ language: notebook.language, cells, theme: theme.value }, location.href)}
      />
      <div class="field-row">
        <label class="field">
          Code
          <select
            value={scope.value}
            onChange={(event) => {
              scope.value = event.currentTarget.value as keyof typeof scopes;
            }}
          >
            <option value="above" disabled={!isRunnable(selected)}>
              Up to the selected cell
            </option>
            <option value="alone" disabled={!isRunnable(selected)}>
              Only the selected cell
            </option>
            <option value="all">All code cells</option>
          </select>
        </label>
        <label class="field">
          Theme
          <select
            onChange={(event) => {
              theme.value = event.currentTarget.value as Snippet["theme"];
            }}
          >
            <option value="auto">The reader's</option>
            <option value="light">Light</option>
            <option value="dark">Dark</option>
          </select>
        </label>
      </div>
    </section>
  );
}

function Copyable({ label, text }: { label: string; text: string }) {
  const copied = useSignal<string>();
  const isCopied = copied.value === text;
  async function copy() {
    await navigator.clipboard.writeText(text);
    copied.value = text;
  }
  return (
    <div class="copyable">
      <input readOnly aria-label={label} value={text} onFocus={(event) => event.currentTarget.select()} />
      <Button
        look="outline"
        icon={isCopied ? Check : Copy}
        label={isCopied ? "Copied" : `Copy ${label.toLowerCase()}`}
        disabled={text === ""}
        action={copy}
      />
    </div>
  );
}
