import { Activity, Braces, ClipboardList, Cpu, Folder, type IconNode, NotebookText, Settings2, X } from "lucide";
import type { FunctionComponent } from "preact";
import { useRef } from "preact/hooks";
import { siteSettings } from "../../protocol/site-settings.js";
import { isReading, type PanelName, panel, route } from "../navigation/route.js";
import { currentDocument } from "../notebook/library.js";
import { dismiss, notices } from "../notices/notices.js";
import { ContextsPanel } from "../panels/contexts.js";
import { FilesPanel } from "../panels/files.js";
import { HealthPanel } from "../panels/health.js";
import { NotebooksPanel } from "../panels/notebooks.js";
import { SessionsPanel } from "../panels/sessions.js";
import { SettingsPanel } from "../panels/settings.js";
import { VariablesPanel } from "../panels/variables.js";
import { health } from "../sandbox/sandbox.js";
import { isNarrow } from "../settings/settings.js";
import { showsTerminal } from "../terminal/opening.js";
import { Button, Dot, Icon } from "../ui/controls.js";
import { lazy } from "../ui/lazy.js";
import { Home, LinkArrival, receiveFromWeb, receiveShared } from "../views/arrival.js";
import { FileView } from "../views/file.js";
import { NotebookView } from "../views/notebook.js";
import { SessionView } from "../views/session.js";
import { DropTarget } from "./drop-target.js";
import { StatusBar } from "./status-bar.js";

const PathView = lazy(async () => (await import("../contents/path-view.js")).PathView);
const ReadingView = lazy(async () => (await import("../report/reading-view.js")).ReadingView);

const PlaceView = lazy(async () => (await import("../folders/place-view.js")).PlaceView);
const TerminalDock = lazy(async () => (await import("../terminal/dock.js")).TerminalDock);

/** The outline has no button of its own on the rail: a notebook's menu and a key open it. */
const OutlinePanel = lazy(async () => (await import("../outline/panel.js")).OutlinePanel);

type RailName = Exclude<PanelName, "outline">;

const PANELS: Record<RailName, { label: string; icon: IconNode; View: FunctionComponent }> = {
  notebooks: { label: "Notebooks", icon: NotebookText, View: NotebooksPanel },
  files: { label: "Files", icon: Folder, View: FilesPanel },
  variables: { label: "Variables", icon: Braces, View: VariablesPanel },
  contexts: { label: "Contexts", icon: Cpu, View: ContextsPanel },
  sessions: { label: "Sessions", icon: ClipboardList, View: SessionsPanel },
  health: { label: "Health", icon: Activity, View: HealthPanel },
  settings: { label: "Settings", icon: Settings2, View: SettingsPanel },
};

export function Shell() {
  const open = isReading.value ? undefined : panel.value;
  const OpenPanel = open === "outline" ? OutlinePanel : open && PANELS[open].View;
  const main = useRef<HTMLElement>(null);
  const skip = () => (main.current?.querySelector<HTMLElement>(".cell.selected") ?? main.current)?.focus();
  return (
    <div class={`shell ${isReading.value ? "for-reading" : ""}`}>
      <nav class="rail" aria-label="Panels">
        <button type="button" class="button primary-button skip" onClick={skip}>
          Skip to the page
        </button>
        <img src={`${import.meta.env.BASE_URL}icon.svg`} alt="Sandtab" width="30" height="30" />
        {(Object.keys(PANELS) as RailName[]).map((name) => (
          <RailButton key={name} name={name} />
        ))}
      </nav>
      {OpenPanel && <OpenPanel />}
      <main ref={main} tabIndex={-1} inert={isNarrow.value && OpenPanel !== undefined}>
        <RoutedView />
        {showsTerminal.value && !isReading.value && <TerminalDock />}
      </main>
      <StatusBar />
      <Notices />
      <DropTarget />
    </div>
  );
}

function RoutedView() {
  const shown = route.value;
  const first = useRef(shown);
  switch (shown.view) {
    case "home":
      return siteSettings.hasContents ? <PathView key="" path="" /> : <Home isFirstView={shown === first.current} />;
    case "path":
      return <PathView key={shown.path} path={shown.path} />;
    case "web":
      return <LinkArrival key={shown.urls} receive={() => receiveFromWeb(shown.urls)} />;
    case "notebook":
      if (isReading.value && currentDocument.value)
        return <ReadingView key={shown.id} notebook={currentDocument.value} />;
      return <NotebookView key={shown.id} id={shown.id} />;
    case "file":
      return <FileView key={`${shown.workspace}/${shown.path}`} workspace={shown.workspace} path={shown.path} />;
    case "files":
      return <PlaceView key={shown.workspace} workspace={shown.workspace} />;
    case "session":
      return <SessionView key={shown.id} id={shown.id} />;
    case "share":
      return <LinkArrival key={shown.payload} receive={() => receiveShared(shown.payload)} />;
  }
}

function RailButton({ name }: { name: RailName }) {
  const { label, icon } = PANELS[name];
  const isOpen = panel.value === name;
  const hasAlert = name === "health" && Boolean(health.value?.alerts.length);
  return (
    <button
      type="button"
      class="rail-button"
      aria-expanded={isOpen}
      aria-label={hasAlert ? `${label}, has alerts` : undefined}
      onClick={() => {
        panel.value = isOpen ? undefined : name;
      }}
    >
      <Icon of={icon} />
      <span>{label}</span>
      {hasAlert && <Dot tone="error" />}
    </button>
  );
}

function Notices() {
  return (
    <section class="notices" aria-label="Notices" aria-live="polite">
      {notices.value.map((notice) => (
        <div key={notice.text} class={`notice ${notice.isError ? "error" : ""}`}>
          <p>{notice.text}</p>
          {notice.action && (
            <Button
              label={notice.action.label}
              action={() => {
                dismiss(notice);
                notice.action?.run();
              }}
            />
          )}
          <Button look="icon" icon={X} label="Dismiss" action={() => dismiss(notice)} />
        </div>
      ))}
    </section>
  );
}
