import "./styles/index.css";
import { CircleAlert } from "lucide";
import { render } from "preact";
import { siteSettings } from "../protocol/site-settings.js";
import { followWebMcpSwitch } from "./agents/web-mcp.js";
import { openContents } from "./contents/open.js";
import { loadMonaco } from "./editor/load.js";
import { followFolders } from "./folders/folders.js";
import { keepLimitsOfStoppedContexts, openLibrary } from "./notebook/library.js";
import { attempt } from "./notices/notices.js";
import { plainMessage } from "./notices/plain-words.js";
import { prepareForOffline } from "./offline/offline.js";
import { listenForPalette } from "./palette/keys.js";
import { listenForPrinting } from "./report/printing.js";
import { afterFirstRun } from "./sandbox/first-run.js";
import { openSandbox } from "./sandbox/sandbox.js";
import { catchUpWith, guardWork } from "./saving/unsaved-work.js";
import { watchSessions } from "./sessions/sessions.js";
import { theme } from "./settings/settings.js";
import { Shell } from "./shell/shell.js";
import { listenForTerminal } from "./terminal/opening.js";
import { Button, Empty } from "./ui/controls.js";

const root = document.getElementById("app") as HTMLElement;

async function start(): Promise<void> {
  theme.subscribe((choice) => {
    document.documentElement.dataset.theme = choice;
  });
  await openSandbox();
  await Promise.all([openLibrary(), watchSessions(), followFolders(catchUpWith)]);
  if (siteSettings.hasContents) await openContents();
  keepLimitsOfStoppedContexts();
  render(<Shell />, root);
  guardWork();
  listenForPalette();
  listenForPrinting();
  listenForTerminal();
  followWebMcpSwitch();
  prepareForOffline();
  await afterFirstRun();
  attempt(loadMonaco);
}

start().catch((error) => {
  render(
    <main>
      <Empty icon={CircleAlert}>
        <h1>Sandtab cannot start here</h1>
        <p role="alert">{plainMessage(error)}</p>
        <Button look="primary" label="Try again" action={() => location.reload()} />
      </Empty>
    </main>,
    root,
  );
});
